//! The names that Promela leaves free.

use crate::names::Names;

/// The words of Promela, and those of the temporal logic inside it.
pub(crate) const KEYWORDS: &str = "\
active always assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan d_proctype \
d_step do else empty enabled equivalent eval eventually false fi for full get_priority goto hidden if \
implies in init inline int len local ltl mtype nempty never next nfull notrace np_ od of pc_value pid \
print printf printm priority proctype provided release return run select set_priority short show skip \
stronguntil timeout trace true typedef unless unsigned until weakuntil xr xs D_proctype STDIN";

/// For each text, a name of its own that is as much like it as can be.
pub fn promela_names(texts: &[String]) -> Vec<String> {
    let mut names = Names::new(KEYWORDS, '_');
    texts.iter().map(|text| names.fresh(text)).collect()
}
