//! The targets that an outside tool runs.
//!
//! The tool gives verdicts, a count and runs, in the names of the text. Each run is mapped back and
//! replayed. Of a small model the tool also lists all states, which must be the model's.

mod maude;
mod nusmv;
mod spin;
mod tchecker;
pub(super) mod tool;

use std::collections::BTreeMap;

use veristate_model::checked::Property;
use veristate_model::map::{Datum, Entry, MapBack, Meaning, View};
use veristate_validate::{self as validate, Answer, Census, Look, Pace, Run, census, follow};

use self::tool::{Folder, Halt};
use super::difference::Teller;
use super::{Case, Said, Testimony, cut_short};
use crate::report::{Difference, Relation};
use crate::{Notation, Report, Trace, words};

/// Up to this many states, the tool lists them.
const MOST_LISTED: u64 = 5_000;
/// The checks that hold in a text with no step that breaks them.
const OF_STEPS: [&str; 4] = ["assertion", "queue-overflow", "range", "stuck-choice"];

/// A state of the text.
type Values = BTreeMap<String, Datum>;

/// A run of the text.
#[derive(Default)]
struct Lasso {
    states: Vec<Values>,
    /// The state from which it repeats.
    loop_start: Option<usize>,
    pace: Pace,
}

#[derive(Default)]
struct Findings {
    /// Without the extra ones.
    states: Option<u64>,
    /// For each claim of the text, by its name in the map: the counterexample, if there is one.
    claims: Vec<(String, Option<Lasso>)>,
    /// What makes the verdicts worthless.
    flaw: Option<String>,
}

trait Judge {
    /// With its version.
    fn name(&self) -> String;

    fn findings(&mut self) -> Result<Findings, Halt>;

    /// The reachable states, if the text can show them.
    fn states(&mut self) -> Result<Vec<Values>, Halt>;

    /// A run to one of those.
    fn run_to(&mut self, state: &Values) -> Result<Lasso, Halt>;
}

struct Hearing<'a> {
    case: &'a Case<'a>,
    map: &'a MapBack,
    testimony: Testimony,
}

pub(super) fn testimony(case: &Case) -> Result<Testimony, Box<Report>> {
    let map = &case.map()?;
    let unheard =
        Testimony::new("none, as the tool did not get to answer".to_owned(), Relation::Agrees);
    let mut hearing = Hearing { case, map, testimony: unheard };
    let heard = Folder::new(case).and_then(|folder| match case.against {
        Notation::Promela => hearing.hear(&mut spin::Spin::new(folder, map)?),
        Notation::Smv => hearing.hear(&mut nusmv::NuSmv::new(folder, map)),
        Notation::TChecker => hearing.hear(&mut tchecker::TChecker { folder, map, zones: None }),
        _ => hearing.hear(&mut maude::Maude::new(folder, map)?),
    });
    match heard {
        Ok(()) => {}
        Err(Halt::Missing(report) | Halt::Refused(report)) => return Err(report),
        Err(Halt::Stopped(why)) => hearing.testimony.stopped = Some(why),
    }
    Ok(hearing.testimony)
}

impl Hearing<'_> {
    fn hear(&mut self, judge: &mut dyn Judge) -> Result<(), Halt> {
        let findings = judge.findings();
        self.testimony.judge = judge.name();
        let Findings { states, claims, flaw } = findings?;
        self.testimony.states.text = states;
        self.testimony.compared.push(match states {
            Some(_) => "the verdicts, and the number of states".to_owned(),
            None if self.case.against == Notation::TChecker => "the verdicts".to_owned(),
            None => "the verdicts; the tool gives no exact number of so many states".to_owned(),
        });
        if states.is_some_and(|it| it <= MOST_LISTED) {
            self.compare_states(judge)?;
        }
        for (name, counterexample) in claims {
            self.note(&name, counterexample)?;
        }
        if self.case.against == Notation::TChecker && self.testimony.difference.is_none() {
            self.compare_states(judge)?;
        }
        let Testimony { verdicts, difference, .. } = &mut self.testimony;
        for check in OF_STEPS {
            if verdicts.iter().all(|it| it.id != check) {
                verdicts.push(Said { id: check.to_owned(), answer: Answer::Holds, trace: None });
            }
        }
        // A text knows only of the livelock within one step.
        verdicts.retain(|it| it.id != "livelock" || it.answer != Answer::Holds);
        let requirements = &self.case.system.model().requirements;
        verdicts.sort_by_key(|said| requirements.values().position(|it| it.name == said.id));
        *difference = difference.take().or(flaw.map(Difference::new));
        Ok(())
    }

    fn note(&mut self, name: &str, counterexample: Option<Lasso>) -> Result<(), Halt> {
        let model = self.case.system.model();
        let subject = self.map.entries.iter().find_map(|entry| match entry {
            Entry::Check { name: it, check } if it == name => Some((check.as_str(), false)),
            Entry::Requirement { name: it, id } if it == name => {
                let requirement = &model.requirements[*id];
                let is_denied = match requirement.property {
                    Property::Reachable(_) | Property::ReachableWithin(..) => true,
                    Property::PossiblyAlways(_) => self.case.against != Notation::Smv,
                    _ => false,
                };
                Some((requirement.name.as_str(), is_denied))
            }
            _ => None,
        });
        let (id, is_denied) = subject.unwrap_or((name, false));
        let answer = Answer::from(counterexample.is_some() == is_denied);
        let trace = counterexample.map(|it| self.replay(&it)).transpose()?.flatten();
        let said = Said { id: id.to_owned(), answer, trace };
        match self.testimony.verdicts.iter_mut().find(|it| it.id == id) {
            Some(known) if known.answer == Answer::Holds => *known = said,
            Some(_) => {}
            None => self.testimony.verdicts.push(said),
        }
        Ok(())
    }

    fn compare_states(&mut self, judge: &mut dyn Judge) -> Result<(), Halt> {
        let states = judge.states()?;
        let views: Vec<_> = states.iter().map(|it| self.view(it)).collect();
        if views.is_empty() || self.is_foreign(&views) {
            self.testimony.compared.push(
                "no state by itself: the tool lists too many, or none in the model's names"
                    .to_owned(),
            );
            return Ok(());
        }
        let listed = [self.unseen_start(), views].concat();
        let census = census(&self.case.system, &listed, &|| self.case.check_limits().is_ok());
        let which = match census {
            Census::SameSoFar => {
                let most = words::count(validate::MOST_TIMED_STATES, "state");
                format!("each of the model's first {most} in whole units of time")
            }
            _ => "each state".to_owned(),
        };
        self.testimony.compared.push(format!("{which}: its active states, variables and pools"));
        match census {
            Census::Same | Census::SameSoFar => {}
            Census::Lacks(it) => {
                self.testimony.difference = Some(Teller { case: self.case }.difference(*it))
            }
            Census::Extra(position) => {
                self.replay(&judge.run_to(&states[position + states.len() - listed.len()])?)?;
                let message = "the text has a state that the model lacks".to_owned();
                let details = Vec::from_iter(Teller { case: self.case }.extra(&listed[position]));
                self.testimony
                    .difference
                    .get_or_insert(Difference { details, ..Difference::new(message) });
            }
            Census::Unknown => return Err(self.stopped()),
        }
        Ok(())
    }

    /// The model's run for the tool's. If there is none, that is a difference.
    fn replay(&mut self, lasso: &Lasso) -> Result<Option<Trace>, Halt> {
        let shown: Vec<_> = lasso.states.iter().map(|it| self.view(it)).collect();
        if self.is_foreign(&shown) || shown.is_empty() {
            return Ok(None);
        }
        let views = [self.unseen_start(), shown].concat();
        let (system, go_on) = (&self.case.system, &|| self.case.check_limits().is_ok());
        let position = match follow(system, &views, &lasso.pace, go_on) {
            Ok((run, taken)) => {
                let loop_start = lasso
                    .loop_start
                    .and_then(|it| taken.get(it + views.len() - lasso.states.len()));
                return Ok(self.case.trace(&run, loop_start.map(|it| it.saturating_sub(1)), false));
            }
            Err(position) => position,
        };
        let (run, look) =
            self.parting(&views, position, &lasso.pace).ok_or_else(|| self.stopped())?;
        let only_text = Some((String::new(), look));
        let difference = validate::Difference { run, only_model: None, only_text };
        self.testimony
            .difference
            .get_or_insert_with(|| Teller { case: self.case }.difference(difference));
        Ok(None)
    }

    /// The run that both sides have before the view at `position`, and what only the text does next.
    /// `None` if the search was cut short.
    fn parting(&self, views: &[View], position: usize, pace: &Pace) -> Option<(Run, Look)> {
        let (system, go_on) = (&self.case.system, &|| self.case.check_limits().is_ok());
        let before =
            |pace: &Pace| follow(system, &views[..position], pace, go_on).ok().filter(|_| go_on());
        let Some((run, _)) = before(pace) else {
            let Pace::Timed(times) = pace else { return None };
            let without_the_wait = Pace::Timed(times[..position].to_vec());
            let (mut run, _) = before(&without_the_wait)?;
            run.time += system.longest_delay(run.steps.last()?.step.outcome.as_ref().ok()?)?;
            return Some((run, Look::Delay));
        };
        let look = match views.get(position)?.clone() {
            View::State(snapshot) => Look::Step(snapshot, Vec::new()),
            View::Violation(check) => Look::Violation(check),
            View::Unfit(why) => Look::Unfit(why),
            View::Start | View::Between => return None,
        };
        Some((run, look))
    }

    fn view(&self, state: &Values) -> View {
        self.map.view(self.case.system.model(), |name| state.get(name).cloned())
    }

    /// SPIN shows a state only after a step, and so not the one in which a text begins.
    fn unseen_start(&self) -> Vec<View> {
        if self.case.against != Notation::Promela || has_start(self.map) {
            return Vec::new();
        }
        let first = self.case.system.initial_steps().into_iter().find_map(|step| step.outcome.ok());
        Vec::from_iter(first.map(|state| View::State(state.snapshot())))
    }

    /// The text has no map of its own, and that of a fresh export does not fit it.
    fn is_foreign(&self, views: &[View]) -> bool {
        matches!(views.first(), Some(View::Unfit(_)))
            && matches!(MapBack::read(self.case.text(), self.case.system.model()), Ok(None))
    }

    fn stopped(&self) -> Halt {
        Halt::Stopped(match self.case.check_limits() {
            Err(stop) => cut_short(stop),
            Ok(()) => {
                let most = words::count(validate::MOST_STATES, "state");
                crate::Remark::new(format!("the comparison reached its limit of {most}"))
            }
        })
    }
}

fn has_start(map: &MapBack) -> bool {
    map.entries.iter().any(|it| matches!(it, Entry::When { meaning: Meaning::Start, .. }))
}

/// The names that the map gives to claims, and that stand in the text outside the map.
fn claims<'m>(map: &'m MapBack, text: &str) -> Vec<&'m str> {
    let text = text.rsplit_once("Map back to the model").map_or(text, |(before, _)| before);
    let words: std::collections::BTreeSet<_> =
        text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).collect();
    let names = map.entries.iter().filter_map(|entry| match entry {
        Entry::Check { name, .. } | Entry::Requirement { name, .. } => Some(name.as_str()),
        _ => None,
    });
    names.filter(|name| words.contains(name)).collect()
}

/// What stands between the first `before` and the next `after`.
fn between<'t>(text: &'t str, before: &str, after: &str) -> Option<&'t str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
