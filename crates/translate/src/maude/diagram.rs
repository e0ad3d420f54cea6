//! The diagrams as terms, and equations that decide whether their forks and joins are orthogonal.
//! It needs no checked model, and so is written for an ill-formed one too.

use veristate_model::arena::IdMap;
use veristate_model::chart::{Chart, Kind, ROOT, charts};
use veristate_model::checked::{PseudostateKind, VertexId};
use veristate_model::syntax::File;

use crate::lines::Lines;
use crate::names::Names;
use crate::words::comment;

/// The name of the term that is true if all machines are orthogonal.
pub const TEST: &str = "orthogonality";

const THEORY: &str = include_str!("diagrams.maude");
const KEYWORDS: &str = "orthogonality orthogonal machine vertex state final region transition none apart \
    pairwise names names-in targets sources initial choice junction fork join history deep-history entry-point exit-point \
    terminate Machine Vertex Vertices Region Regions Transition Transitions Kind Names";

/// Two modules, and the command that runs the test.
pub fn write(file: &File, module: &str, out: &mut Lines) {
    let mut names = Names::new(&format!("{} {KEYWORDS}", super::PRELUDE), '-');
    out.line(THEORY);
    out.gap();
    out.line(format!("fmod {module}-DIAGRAM is"));
    out.indented(|out| {
        out.line("protecting STATE-DIAGRAMS .");
        let mut tests = Vec::new();
        for chart in charts(file) {
            let name = names.fresh(chart.vertices[ROOT].name);
            out.gap();
            out.line(format!("op {name} : -> Machine .\neq {name} = machine("));
            out.indented(|out| machine(&chart, out));
            out.line(") .");
            tests.push(format!("orthogonal({name})"));
        }
        tests.extend(tests.is_empty().then(|| "true".to_owned()));
        out.gap();
        out.line(format!("op {TEST} : -> Bool .\neq {TEST} = {} .", tests.join(" and ")));
    });
    out.line(format!("endfm\n\nreduce in {module}-DIAGRAM : {TEST} ."));
}

fn machine(chart: &Chart, out: &mut Lines) {
    let mut taken = Names::new("", '-');
    let names = chart.vertices.map(|it| format!("'{}", taken.fresh(it.name)));
    out.line(format!("{},", vertex(chart, &names, ROOT)));
    let ends = |all: &[VertexId]| set(all.iter().map(|&it| names[it].clone()).collect(), " ");
    for transition in chart.transitions.values() {
        let (sources, targets) = (ends(&transition.sources), ends(&transition.targets));
        out.line(format!("transition({sources}, {targets})  --- {}", comment(&transition.subject)));
    }
    out.lines(chart.transitions.is_empty().then_some("none"));
}

fn vertex(chart: &Chart, names: &IdMap<VertexId, String>, id: VertexId) -> String {
    let (own, name) = (&chart.vertices[id], &names[id]);
    let kind = match own.kind {
        Kind::State if own.regions.is_empty() && own.connection_points.is_empty() => "state",
        Kind::State => {
            let all = |ids: &[VertexId], gap| {
                set(ids.iter().map(|&it| vertex(chart, names, it)).collect(), gap)
            };
            let region = |&id| {
                let region: &veristate_model::chart::Region = &chart.regions[id];
                let title = Names::new("", '-').fresh(region.name.unwrap_or("main"));
                format!("region('{title},\n{})", indented(&all(&region.vertices, "\n")))
            };
            let regions = set(own.regions.iter().map(region).collect(), "\n");
            return format!(
                "state({name}, {},\n{})",
                all(&own.connection_points, " "),
                indented(&regions)
            );
        }
        Kind::Final => "final",
        Kind::Pseudostate(kind) => match kind {
            PseudostateKind::Initial => "initial",
            PseudostateKind::Choice => "choice",
            PseudostateKind::Junction => "junction",
            PseudostateKind::Fork => "fork",
            PseudostateKind::Join => "join",
            PseudostateKind::ShallowHistory => "history",
            PseudostateKind::DeepHistory => "deep-history",
            PseudostateKind::EntryPoint => "entry-point",
            PseudostateKind::ExitPoint => "exit-point",
            PseudostateKind::Terminate => "terminate",
        },
    };
    format!("vertex({kind}, {name})")
}

fn set(members: Vec<String>, gap: &str) -> String {
    if members.is_empty() { "none".to_owned() } else { members.join(gap) }
}

fn indented(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}
