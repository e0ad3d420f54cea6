//! The notations, and their names.

use std::fmt;

/// A notation that models can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// The model language.
    Vsm,
    PlantUml,
    Mermaid,
    /// For SPIN.
    Promela,
    /// For NuSMV.
    Smv,
    Uppaal,
    TChecker,
    /// A place/transition net.
    Pnml,
    Maude,
    Sal,
    /// A Büchi automaton, in the Hanoi Omega-Automata format.
    Hoa,
    /// A Büchi automaton, for SPIN.
    NeverClaim,
}

impl Notation {
    pub const ALL: &[Self] = &[
        Self::Vsm,
        Self::PlantUml,
        Self::Mermaid,
        Self::Promela,
        Self::Smv,
        Self::Uppaal,
        Self::TChecker,
        Self::Pnml,
        Self::Maude,
        Self::Sal,
        Self::Hoa,
        Self::NeverClaim,
    ];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vsm => "vsm",
            Self::PlantUml => "plantuml",
            Self::Mermaid => "mermaid",
            Self::Promela => "promela",
            Self::Smv => "smv",
            Self::Uppaal => "uppaal",
            Self::TChecker => "tchecker",
            Self::Pnml => "pnml",
            Self::Maude => "maude",
            Self::Sal => "sal",
            Self::Hoa => "hoa",
            Self::NeverClaim => "never-claim",
        }
    }

    /// Whether it is the language of another checker, and says how the model behaves.
    pub(super) fn is_target(self) -> bool {
        !matches!(self, Self::Vsm | Self::PlantUml | Self::Mermaid) && !self.is_automaton()
    }

    pub(super) fn is_automaton(self) -> bool {
        matches!(self, Self::Hoa | Self::NeverClaim)
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
