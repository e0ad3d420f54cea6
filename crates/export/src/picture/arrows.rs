//! Which transitions become arrows, and in which block each arrow stands.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{Member, Path, Source, Transition};

use super::notation::{Kind, Notation};
use super::tree::{NodeId, Tree};
use crate::remarks::Remarks;
use crate::vsm;

pub(super) struct Arrow {
    /// `None` for the initial dot of its block.
    pub source: Option<NodeId>,
    pub target: NodeId,
    pub label: String,
}

#[derive(Default)]
pub(super) struct Arrows {
    /// By the block that they stand in; `None` is the end of the diagram.
    pub by_block: FxHashMap<Option<NodeId>, Vec<Arrow>>,
    /// The transitions that an arrow says all about, by their block and their index in it.
    pub said: FxHashSet<(NodeId, usize)>,
    /// The states that an arrow enters or leaves a region of.
    pub crossed: FxHashSet<NodeId>,
    /// The final states that `[*]` stands for.
    pub dots: FxHashSet<NodeId>,
    /// For each target, whether all its arrows come from within its own block.
    is_local_target: FxHashMap<NodeId, bool>,
}

impl Arrows {
    pub fn new(tree: &Tree, notation: Notation, remarks: &mut Remarks) -> Self {
        let mut arrows = Self::default();
        for (block, node) in tree.nodes.iter() {
            for (index, member) in node.body.iter().enumerate() {
                let Member::Transition(transition) = member else { continue };
                let (pairs, label, says_all) = plan(tree, block, transition);
                let label =
                    if pairs.is_empty() { label } else { remarks.after(&label, transition.span) };
                for (source, target) in pairs {
                    arrows.add(tree, notation, Arrow { source, target, label: label.clone() });
                }
                if says_all {
                    arrows.said.insert((block, index));
                }
            }
        }
        for node in tree.nodes.values() {
            let mut finals =
                node.children.iter().filter(|&&child| tree.nodes[child].kind == Kind::Final);
            if let (Some(only), None) = (finals.next(), finals.next())
                && arrows.is_local_target.get(only) == Some(&true)
            {
                arrows.dots.insert(*only);
            }
        }
        arrows
    }

    fn add(&mut self, tree: &Tree, notation: Notation, arrow: Arrow) {
        let around = |node: NodeId| tree.ancestry(node).skip(1).collect::<Vec<_>>();
        let (from, to) = (around(arrow.source.unwrap_or(arrow.target)), around(arrow.target));
        let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
        let passed = from[..from.len() - shared].iter().chain(&to[..to.len() - shared]);
        let regions = passed.filter(|&&block| tree.nodes[block].kind == Kind::Region);
        self.crossed.extend(regions.filter_map(|&region| tree.nodes[region].parent));
        *self.is_local_target.entry(arrow.target).or_insert(true) &= from == to;
        // Mermaid moves a state into whichever block names it.
        let block = (from == to || notation == Notation::PlantUml).then(|| to[to.len() - shared]);
        self.by_block.entry(block).or_default().push(arrow);
    }
}

type Ends = Vec<(Option<NodeId>, NodeId)>;

/// The ends and the label of the arrows for `transition`, and whether they say all about it.
/// If they do not, they only illustrate a comment.
fn plan(tree: &Tree, block: NodeId, transition: &Transition) -> (Ends, String, bool) {
    let label = vsm::label(&transition.label);
    let paths = match &transition.source {
        Source::Initial => &[][..],
        Source::Vertices(paths) => paths,
    };
    // A connection point of a submachine is shown by its state.
    let shown = |path: &Path| {
        let state =
            || Some(Path(path.0.split_last()?.1.to_vec())).filter(|state| !state.0.is_empty());
        let is_final = |&node: &NodeId| tree.nodes[node].kind == Kind::Final;
        tree.resolve(path, block)
            .or_else(|| tree.resolve(&state()?, block).filter(|it| !is_final(it)))
    };
    let mut sources: Vec<Option<NodeId>> = paths.iter().filter_map(shown).map(Some).collect();
    let mut targets: Vec<NodeId> = transition.targets.iter().filter_map(shown).collect();
    sources.retain(|source| source.is_none_or(|node| tree.nodes[node].kind != Kind::Final));
    if paths.is_empty() {
        sources.push(None);
        targets.retain(|&target| tree.nodes[target].parent == Some(block));
    }
    let ends: Ends = sources
        .iter()
        .flat_map(|&source| targets.iter().map(move |&target| (source, target)))
        .collect();

    let are_ends_sure =
        paths.iter().chain(&transition.targets).all(|path| tree.resolve(path, block).is_some());
    let is_single = ends.len() == 1 && paths.len() <= 1 && transition.targets.len() == 1;
    // An arrow belongs to no block, so a state that its label tests must not depend on one.
    let mut words = label.split(|each: char| !each.is_alphanumeric() && each != '_');
    let is_portable = tree.nodes[block].kind == Kind::Machine
        || !label.contains("in ")
        || !label.contains('`') && !words.any(|word| tree.is_ambiguous(word, block));
    if !(are_ends_sure && is_single && is_portable) {
        return (ends, format!("(see comment) {label}"), false);
    }
    let name = transition.name.as_ref().map(|name| format!("as {}", vsm::name(name)));
    let prefix: Vec<String> =
        transition.local.then(|| "local".to_owned()).into_iter().chain(name).collect();
    (ends, if prefix.is_empty() { label } else { format!("{}: {label}", prefix.join(" ")) }, true)
}
