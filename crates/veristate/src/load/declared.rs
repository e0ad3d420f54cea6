//! The names that options may use. A name that means nothing is refused, since a misspelt `--only`,
//! `--deny` or `-D` would pass a check that was never made.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::did_you_mean;
use veristate_model::syntax::{File, Item};
use veristate_read::Diagram;

use super::arguments::requirement_name;
use crate::policy::{WARNINGS, contradictions, family};
use crate::{Check, Options, Remark, Report, words};

/// The constants and requirements of some diagrams.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    constants: BTreeSet<String>,
    requirements: BTreeSet<String>,
    /// For each family of requirements whose size is known: its members, such as `served[2]`.
    members: BTreeMap<String, BTreeSet<String>>,
}

impl Declared {
    pub(crate) fn of(diagrams: &[Diagram]) -> Self {
        let models = || diagrams.iter().filter_map(|diagram| diagram.model.as_ref());
        let requirement = |item: &Item| match item {
            Item::Check(check) => Some(check.name.text.clone()),
            _ => None,
        };
        Self {
            constants: models().flat_map(constants).map(String::from).collect(),
            requirements: models().flat_map(|model| &model.items).filter_map(requirement).collect(),
            members: BTreeMap::new(),
        }
    }

    /// With the members of each family, which only a check of the diagrams has shown.
    pub(crate) fn with_members(mut self, report: &Report) -> Self {
        let skipped = report.diagrams.iter().flat_map(|diagram| &diagram.skipped);
        for id in report.results.iter().map(|result| &result.id).chain(skipped) {
            self.members.entry(family(id).to_owned()).or_default().insert(id.clone());
        }
        self
    }

    pub(crate) fn extend(&mut self, other: Declared) {
        self.constants.extend(other.constants);
        self.requirements.extend(other.requirements);
        for (family, members) in other.members {
            self.members.entry(family).or_default().extend(members);
        }
    }

    /// What is wrong with the names in `options`.
    pub(crate) fn misuses(mut self, options: &Options) -> impl Iterator<Item = Remark> + use<> {
        self.requirements.extend((1..=options.requirements.len()).map(requirement_name));
        let names = options.defines.iter().filter_map(|define| define.split_once('='));
        let mut remarks: Vec<Remark> =
            names.filter_map(|(name, _)| self.unknown_constant(name.trim())).collect();
        for (flag, ids) in
            [("--only", &options.only), ("--allow", &options.allow), ("--deny", &options.deny)]
        {
            let meant = |id: &&String| flag == "--only" || *id != WARNINGS;
            remarks.extend(ids.iter().filter(meant).filter_map(|id| self.unknown_id(id, flag)));
        }
        remarks.extend(contradictions(options));
        remarks.into_iter()
    }

    /// The complaint about `id`, which stands after `word`, unless it is a check or a requirement.
    pub(crate) fn unknown_id(&self, id: &str, word: &str) -> Option<Remark> {
        let requirements = self.requirements.iter().map(String::as_str);
        let known = Check::all().iter().map(|check| check.id).chain(requirements.clone());
        let is_member = self.requirements.contains(family(id))
            && self.members.get(family(id)).is_none_or(|members| members.contains(id));
        if is_member || known.clone().any(|each| each == id) {
            return None;
        }
        let warnings = (word != "--only").then_some(WARNINGS);
        let hint = did_you_mean(id, known.chain(warnings)).unwrap_or_else(|| {
            let own = match words::names(requirements, "and") {
                names if names.is_empty() => names,
                names => format!("; the requirements are {names}"),
            };
            format!("`veristate explain` lists the built-in checks{own}")
        });
        let message = format!("`{word}` names `{id}`, which is neither a check nor a requirement");
        Some(Remark::new(message).with_hint(hint))
    }

    fn unknown_constant(&self, name: &str) -> Option<Remark> {
        if self.constants.contains(name) {
            return None;
        }
        let known = self.constants.iter().map(String::as_str);
        let hint = match did_you_mean(name, known.clone()) {
            Some(hint) => hint,
            None if self.constants.is_empty() => format!("declare it first: `const {name} = …`"),
            None => format!("it can set {}", words::names(known, "or")),
        };
        Some(Remark::new(format!("`-D` names `{name}`, which is no constant")).with_hint(hint))
    }
}

pub(super) fn constants(model: &File) -> impl Iterator<Item = &str> {
    model.items.iter().filter_map(|item| match item {
        Item::Constant(name, _) => Some(name.text.as_str()),
        _ => None,
    })
}
