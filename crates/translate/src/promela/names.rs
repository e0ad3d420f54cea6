//! The names that Promela leaves free.

use veristate_ir::Program;

use crate::names::Names;

/// The words of Promela, and those of the temporal logic inside it.
const KEYWORDS: &str = "\
active always assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan d_proctype \
d_step do else empty enabled equivalent eval eventually false fi for full get_priority goto hidden if \
implies in init inline int len local ltl mtype nempty never next nfull notrace np_ od of pc_value pid \
print printf printm priority proctype provided release return run select set_priority short show skip \
stronguntil timeout trace true typedef unless unsigned until weakuntil xr xs D_proctype STDIN";

/// The operators of an `ltl`, and the words and macros of the C that SPIN writes.
const OF_VERIFIER: &str = "\
U V W X defined linux unix i386 st_atime st_ctime st_mtime sa_handler sa_sigaction si_pid si_uid si_addr \
si_status si_value si_band si_fd si_int si_ptr ptr rintf auto case char const continue default double \
enum extern float long register restrict signed sizeof static struct switch union void volatile while \
asm typeof errno stdin stdout stderr";

/// Those that each translation may use.
const OURS: &str = "\
end LTL failed started stopped turn who name condition check restart conclude print_state judge may_stay \
stay start environment sought no_assertion no_livelock no_queue_overflow no_range no_stuck_choice \
tmp_at tmp_pauses tmp_seen";

pub(super) fn for_model(program: &Program) -> Names {
    let most: u32 = program.procedures.values().map(|it| it.registers + 1).sum();
    let registers: String = (0..most).map(|it| format!(" tmp_r{it}")).collect();
    Names::new(&[KEYWORDS, OF_VERIFIER, OURS, &registers].join(" "), '_')
}

/// For each text, a name of its own that is as much like it as can be.
pub fn promela_names(texts: &[String]) -> Vec<String> {
    let mut names = Names::new(KEYWORDS, '_');
    texts.iter().map(|text| names.fresh(text)).collect()
}
