//! States with no way out: intended ends, unless the author is seen to mark ends.

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{File, Member, Name, Path};
use veristate_model::{Diagnostic, Span};

use super::graph::{Edge, Graph, NodeId, RegionId};
use super::notes::{Notes, Reading};
use crate::document::Diagram;
use crate::drawing::{ArrowKind, VertexKind};

/// Words by which the name of a state says that a run ends there.
const END_WORDS: &str = "abandoned abort aborted accepted archived canceled cancelled closed \
    complete completed crashed dead declined deleted delivered denied destroyed discarded disposed \
    done end ended err error errored errors exception exit exited expired fail failed failure fatal \
    fault faulted final finalized finish finished halt halted invalid killed panic refunded refused \
    rejected removed revoked shutdown stop stopped succeeded success successful terminal terminate \
    terminated timedout timeout dismissed dropped excluded filteredout ignored ruledout screenedout \
    skipped withdrawn finalised \
    abgebrochen abgelehnt abgeschlossen beendet ende fehler fehlgeschlagen fertig geschlossen storniert \
    annulé annulée échec erreur fermé fermée fin terminé terminée \
    cancelada cancelado cerrado completado concluído erro falha fallido fechado finalizado rechazado \
    завершен завершён закрыт отменен отменён ошибка";

/// The same in scripts that put no space between words, where the name ends with one.
const END_SUFFIXES: &str = "取消 失败 失敗 完成 结束 結束 关闭 關閉 错误 錯誤 拒绝 终止 成功 \
    完了 終了 エラー キャンセル 완료 실패 취소 종료 오류";

/// "Not yet" and "waiting for" in those scripts.
const GOES_ON_SIGNS: [char; 3] = ['未', '待', '미'];

pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    let finals = graph.of_kind(|kind| kind == VertexKind::Final);
    let marks_ends: FxHashSet<NodeId> = finals.iter().map(|&node| graph.root_of(node)).collect();
    let ending: FxHashSet<RegionId> =
        finals.iter().filter_map(|&node| graph.nodes[node].region).collect();
    let states = graph.of_kind(|kind| kind == VertexKind::State);
    let those = |wanted: fn(&Graph, NodeId) -> bool| -> FxHashSet<NodeId> {
        states.iter().copied().filter(|&state| wanted(graph, state)).collect()
    };
    let (left, awaited) = (those(has_way_out), those(awaits_completion));
    for state in states {
        let node = &graph.nodes[state];
        let has_inside = node.submachine.is_some()
            || node.regions.iter().any(|&it| graph.nodes_in(it).next().is_some());
        if node.idle || has_inside || graph.ancestry(state).any(|each| left.contains(&each)) {
            continue;
        }
        if !marks_ends.contains(&graph.root_of(state)) {
            notes.assume(Reading::INTENDED_END, &node.name, node.span);
            graph.nodes[state].idle = true;
            continue;
        }
        let could_end = |each: NodeId| {
            awaited.contains(&each)
                || graph.nodes[each].region.is_some_and(|it| ending.contains(&it))
        };
        let doubts = [
            (names_an_end(&node.name), "its name says that a run ends there"),
            (
                !graph.ancestry(state).any(could_end),
                "the diagram marks ends only inside other states",
            ),
            (graph.tells_of_any_state, "a note tells of transitions from any state"),
        ];
        notes
            .doubtful_ends
            .extend(doubts.into_iter().find(|&(holds, _)| holds).map(|(_, why)| (node.span, why)));
    }
}

fn edges(graph: &Graph, state: NodeId) -> impl Iterator<Item = &Edge> {
    graph.outgoing(state).into_iter().map(|edge| &graph.edges[edge])
}

/// Whether `state` can be left, whichever state inside it is active.
fn has_way_out(graph: &Graph, state: NodeId) -> bool {
    let is_composite = graph.children(state).next().is_some();
    let leaves = |edge: &Edge| {
        edge.kind != ArrowKind::Internal
            && !edge.label.triggers.is_empty()
            && (is_composite || edge.target != state)
    };
    graph.nodes[state].written.is_left || edges(graph, state).any(leaves)
}

fn awaits_completion(graph: &Graph, state: NodeId) -> bool {
    edges(graph, state).any(|edge| edge.label.triggers.is_empty())
}

/// Whole words decide: `PaymentFailed` and `ERROR_TIMEOUT` end a run, and `NotDone` and
/// `WaitUntilDone` do not.
fn names_an_end(name: &str) -> bool {
    let snake = name.to_snake_case();
    let words: Vec<&str> =
        snake.split('_').map(|word| word.trim_end_matches(char::is_numeric)).collect();
    let is_end = |word: &str| END_WORDS.split(' ').any(|each| each == word);
    let goes_on =
        words.iter().any(|word| ["not", "wait", "waiting", "await", "awaiting"].contains(word));
    let has_suffix =
        END_SUFFIXES.split(' ').any(|each| name.ends_with(each)) && !name.contains(GOES_ON_SIGNS);
    !goes_on && (has_suffix || is_end(&words.concat()) || words.iter().any(|word| is_end(word)))
}

/// `veristate: maybe idle S`: a deadlock in each of `paths` is only a warning.
pub(super) fn doubt(paths: &[Path], model: &File, diagram: &mut Diagram) {
    let mut states = FxHashMap::default();
    for machine in model.machines().filter(|_| !paths.is_empty()) {
        list_states(&machine.body, &[], &mut states);
    }
    for path in paths {
        let tail: Vec<&str> = path.0.iter().map(|name| name.text.as_str()).collect();
        let named = states.get(&*path.last().text).into_iter().flatten();
        let found: Vec<Span> =
            named.filter(|(whole, _)| whole.ends_with(&tail)).map(|&(_, span)| span).collect();
        if found.is_empty() {
            diagram
                .diagnostics
                .push(Diagnostic::error(path.span(), format!("there is no state `{path}`")));
        }
        diagram.doubtful_ends.extend(found.into_iter().map(|span| (span, "a comment says so")));
    }
}

/// The path and the place of each state, by its name.
type States<'a> = FxHashMap<&'a str, Vec<(Vec<&'a str>, Span)>>;

fn list_states<'a>(body: &'a [Member], outer: &[&'a str], states: &mut States<'a>) {
    for member in body {
        match member {
            Member::State(state) => {
                let Name { text, span } = &state.name;
                let path = [outer, &[text]].concat();
                list_states(&state.body, &path, states);
                states.entry(text).or_default().push((path, *span));
            }
            Member::Region(region) => list_states(&region.body, outer, states),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::names_an_end;

    #[test]
    fn a_word_of_the_name_marks_an_end() {
        for name in
            ["error", "PaymentFailed", "ORDER_CANCELLED", "Timed out", "Done2", "Fehler", "已取消"]
        {
            assert!(names_an_end(name), "{name}");
        }
        for name in
            ["UPDATING", "Pending", "NotDone", "WaitUntilDone", "Terror", "未完成", "取消中"]
        {
            assert!(!names_an_end(name), "{name}");
        }
    }
}
