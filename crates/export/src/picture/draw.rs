//! The lines of the picture.

use veristate_model::syntax::Member;

use super::notation::Kind;
use super::tree::NodeId;
use super::{Notation, Plan};
use crate::remarks::Remarks;
use crate::vsm;

impl Plan<'_> {
    pub(super) fn draw(&self, remarks: &mut Remarks) -> Vec<String> {
        let mut lines = Vec::new();
        for &machine in &self.tree.machines {
            lines.extend(if self.tree.title().is_some() {
                self.inside(machine, remarks)
            } else {
                self.node(machine, remarks)
            });
        }
        lines.extend(self.arrows_in(None));
        lines
    }

    /// Whether `member` of `node` is a line in its box. Mermaid has none in a composite state.
    pub(super) fn is_described(&self, node: NodeId, member: &Member) -> bool {
        let node = &self.tree.nodes[node];
        let is_own = matches!(
            member,
            Member::Behavior(_) | Member::Defer(_) | Member::Invariant(_) | Member::Internal(_)
        );
        is_own
            && node.kind == Kind::State
            && (self.notation == Notation::PlantUml || node.children.is_empty())
    }

    /// Regions are parted by `--`, unless that cannot hold them: then each is a box.
    fn has_separators(&self, id: NodeId) -> bool {
        let node = &self.tree.nodes[id];
        let is_drawn = |&child: &NodeId| !self.arrows.dots.contains(&child);
        let is_full_region = |&child: &NodeId| {
            let child = &self.tree.nodes[child];
            child.kind == Kind::Region && child.children.iter().any(is_drawn)
        };
        // The reader would take a state that is named as a region for that region's box.
        let names = || node.children.iter().map(|&region| &self.tree.nodes[region].name.text);
        let mut inner = node.children.iter().flat_map(|&region| &self.tree.nodes[region].children);
        node.kind == Kind::State
            && node.children.iter().all(is_full_region)
            && !self.arrows.crossed.contains(&id)
            && !inner.any(|&vertex| names().any(|name| *name == self.tree.nodes[vertex].name.text))
    }

    fn inside(&self, id: NodeId, remarks: &mut Remarks) -> Vec<String> {
        let has_separators = self.has_separators(id);
        let mut lines = Vec::new();
        for (index, &child) in self.tree.nodes[id].children.iter().enumerate() {
            if has_separators {
                lines.extend((index > 0).then(|| "--".to_owned()));
                lines.extend(self.inside(child, remarks));
            } else if !self.arrows.dots.contains(&child) {
                lines.extend(self.node(child, remarks));
            }
        }
        lines.extend(self.arrows_in(Some(id)));
        lines
    }

    fn node(&self, id: NodeId, remarks: &mut Remarks) -> Vec<String> {
        let node = &self.tree.nodes[id];
        let mut descriptions = Vec::new();
        if node.kind == Kind::State
            && (self.notation == Notation::PlantUml || node.children.is_empty())
        {
            descriptions.extend(node.uses.map(|machine| format!("// runs {}", machine.text)));
            descriptions.extend(remarks.take(node.name.span));
        }
        let described = node.body.iter().filter(|member| self.is_described(id, member));
        descriptions.extend(described.map(|member| vsm::member_line(member, remarks)));

        let inside = self.inside(id, remarks);
        let stereotype = self.tree.stereotype(id).map(|(word, _)| format!(" <<{word}>>"));
        // Without a caption, Mermaid shows the first description in place of the name.
        let is_plain_mermaid =
            self.notation == Notation::Mermaid && stereotype.is_none() && inside.is_empty();
        let caption = (node.id != node.name.text || is_plain_mermaid && !descriptions.is_empty())
            .then(|| format!("\"{}\" as ", self.notation.escape(&node.name.text, true)));
        let keyword = if is_plain_mermaid && caption.is_none() { "" } else { "state " };
        let border = if node.kind == Kind::Region && self.notation == Notation::PlantUml {
            " ##[dashed]"
        } else {
            ""
        };
        let head = format!(
            "{keyword}{}{}{}{border}",
            caption.unwrap_or_default(),
            node.id,
            stereotype.unwrap_or_default()
        );

        let mut lines = vec![if inside.is_empty() { head } else { head + " {" }];
        lines.extend(inside.iter().map(|line| format!("  {line}")));
        lines.extend((!inside.is_empty()).then(|| "}".to_owned()));
        lines.extend(
            descriptions
                .iter()
                .map(|line| format!("{} : {}", node.id, self.notation.escape(line, false))),
        );
        lines
    }

    fn arrows_in(&self, block: Option<NodeId>) -> impl Iterator<Item = String> {
        let end = |node: Option<NodeId>| {
            let drawn = node.filter(|&node| !self.arrows.dots.contains(&node));
            drawn.map_or("[*]", |node| &self.tree.nodes[node].id)
        };
        self.arrows.by_block.get(&block).into_iter().flatten().map(move |arrow| {
            let colon = if arrow.label.is_empty() { "" } else { " : " };
            let label = self.notation.escape(&arrow.label, false);
            format!("{} --> {}{colon}{label}", end(arrow.source), end(Some(arrow.target)))
        })
    }
}
