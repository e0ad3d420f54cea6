//! Which names of a text stand for the same thing, for an editor.
//!
//! The checker evaluates, and leaves out what follows an error or is never instantiated. This walks
//! all that is written. A name is joined to all that it means in any chart, so a state that is declared
//! again, or a literal that two enums share, is one symbol with several declarations.

mod behavior;
mod lookup;
mod structure;

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::chart;
use crate::Span;
use crate::arena::IdMap;
use crate::syntax::{self, Name};

crate::id!(DeclarationId);
crate::id!(SymbolId);

pub struct Symbols {
    pub declarations: IdMap<DeclarationId, Declaration>,
    /// Every name that means something, those in declarations too, in the order of the text.
    pub mentions: Vec<Mention>,
}

pub struct Declaration {
    pub name: Name,
    pub kind: Kind,
    /// The one in whose body or parameters it stands.
    pub parent: Option<DeclarationId>,
    /// The machine whose members it has: that of an object, a reference or a submachine state, or the
    /// base of a machine.
    pub machine: Option<String>,
}

pub struct Mention {
    pub name: Name,
    /// Symbols are numbered in the order of their first mentions.
    pub symbol: SymbolId,
    pub declares: Option<DeclarationId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Constant,
    Type,
    Enum,
    Literal,
    Signal,
    Operation,
    Variable,
    /// Of a machine.
    Parameter,
    /// Any other parameter, an index, or the name of a `let`.
    Local,
    Function,
    Machine,
    Region,
    Vertex(chart::Kind),
    Transition,
    Object,
    Requirement,
    Scenario,
}

impl Symbols {
    /// The files have nothing to do with each other, but for what they import.
    pub fn of(files: &[syntax::File]) -> Self {
        let mut links = Links::default();
        files.iter().for_each(|file| structure::walk(file, &mut links));
        links.finish()
    }

    pub fn mentions_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(move |mention| mention.symbol == symbol)
    }

    pub fn declarations_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Declaration> {
        self.mentions_of(symbol).filter_map(|it| Some(&self.declarations[it.declares?]))
    }

    /// The declaration, its parent, and so on.
    pub fn chain(&self, id: DeclarationId) -> impl Iterator<Item = DeclarationId> {
        std::iter::successors(Some(id), |&each| self.declarations[each].parent)
    }
}

/// A name at its place. The readers of diagrams may put several names at one place.
type Written<'a> = (Span, &'a str);

#[derive(Default)]
struct Links<'a> {
    declarations: IdMap<DeclarationId, Declaration>,
    declared: BTreeMap<Written<'a>, DeclarationId>,
    numbers: BTreeMap<Written<'a>, usize>,
    joined: Vec<(usize, usize)>,
}

impl<'a> Links<'a> {
    fn declare(
        &mut self,
        name: &'a Name,
        kind: Kind,
        parent: Option<DeclarationId>,
        machine: Option<&str>,
    ) -> DeclarationId {
        self.number((name.span, &name.text));
        *self.declared.entry((name.span, &name.text)).or_insert_with(|| {
            let (name, machine) = (name.clone(), machine.map(String::from));
            self.declarations.push(Declaration { name, kind, parent, machine })
        })
    }

    /// The name `text` at one place means what it does at the other.
    fn join(&mut self, text: &'a str, one: Span, other: Span) {
        let pair = (self.number((one, text)), self.number((other, text)));
        self.joined.push(pair);
    }

    fn number(&mut self, written: Written<'a>) -> usize {
        let fresh = self.numbers.len();
        *self.numbers.entry(written).or_insert(fresh)
    }

    fn finish(self) -> Symbols {
        let mut classes = UnionFind::new(self.numbers.len());
        self.joined.iter().for_each(|&(one, other)| _ = classes.union(one, other));
        let mut symbols = BTreeMap::new();
        let mention = |(written @ (span, text), number): (Written, usize)| {
            let fresh = SymbolId(symbols.len() as u32);
            Mention {
                name: Name::new(text, span),
                symbol: *symbols.entry(classes.find(number)).or_insert(fresh),
                declares: self.declared.get(&written).copied(),
            }
        };
        let mentions = self.numbers.into_iter().map(mention).collect();
        Symbols { declarations: self.declarations, mentions }
    }
}
