//! TChecker: one search for each label, by `tck-reach` or, for a cycle, by `tck-liveness`. One more
//! lists the states.

mod certificate;

use veristate_model::map::{Entry, MapBack};
use veristate_translate::Question;
use veristate_validate::Pace;

use self::certificate::{Certificate, Moment};
use super::tool::{Folder, Halt, Tool};
use super::{Findings, Judge, Lasso, Values, claims};

const CURE: &str = "build it from https://github.com/ticktac-project/tchecker";
const REACH: Tool =
    Tool { name: "TChecker", variable: "VERISTATE_TCK_REACH", program: "tck-reach", cure: CURE };
const LIVENESS: Tool = Tool {
    name: "TChecker",
    variable: "VERISTATE_TCK_LIVENESS",
    program: "tck-liveness",
    cure: CURE,
};

/// The events of an export that are no steps of its model.
const HOUSEKEEPING: [&str; 7] = ["settle", "pause", "stay", "switch", "place", "pick", "alarm"];

/// Up to this many zones, it lists them.
const MOST_ZONES: u64 = 100_000;

pub(super) struct TChecker<'a> {
    pub folder: Folder<'a>,
    pub map: &'a MapBack,
    /// How many there are, once a search has met them all.
    pub zones: Option<u64>,
}

impl TChecker<'_> {
    fn question(&self, label: &str) -> Question {
        let requirements = &self.folder.case.system.model().requirements;
        let of_requirement = self.map.entries.iter().find_map(|entry| match entry {
            Entry::Requirement { name, id } if name == label => {
                Some(Question::of(&requirements[*id].property))
            }
            _ => None,
        });
        of_requirement.unwrap_or(Question::CHECK)
    }

    /// The run to the label or the cycle through it, if there is one.
    fn search(&mut self, label: &str) -> Result<Option<Lasso>, Halt> {
        let (tool, algorithm, certificate, key) = match self.question(label).is_cycle {
            true => (&LIVENESS, "couvscc", "symbolic", "CYCLE "),
            false => (&REACH, "covreach", "concrete", "REACHABLE "),
        };
        let said = self
            .folder
            .run(tool, &["-a", algorithm, "-C", certificate, "-l", label, "model.tck"])?
            .text;
        match said.lines().find_map(|line| line.strip_prefix(key)) {
            Some("true") => Ok(Some(certificate::read(&said).map(steps).unwrap_or_default())),
            Some("false") if !said.contains("ERROR") => {
                self.zones = self.zones.or(stored(&said).filter(|_| algorithm == "covreach"));
                Ok(None)
            }
            _ => Err(self.folder.refusal(tool, said.lines())),
        }
    }
}

impl Judge for TChecker<'_> {
    fn name(&self) -> String {
        REACH.name.to_owned()
    }

    fn findings(&mut self) -> Result<Findings, Halt> {
        let text = self.folder.case.text();
        self.folder.write("model.tck", &format!("{text}\n"))?;
        let labels = claims(self.map, text);
        if labels.is_empty() {
            return Err(self
                .folder
                .refusal(&REACH, ["it has no label for a check or a requirement"]));
        }
        let claims = labels.into_iter().map(|label| Ok((label.to_owned(), self.search(label)?)));
        Ok(Findings { claims: claims.collect::<Result<_, _>>()?, ..Findings::default() })
    }

    /// Without their zones.
    fn states(&mut self) -> Result<Vec<Values>, Halt> {
        let search = |certificate| {
            let said =
                self.folder.run(&REACH, &["-a", "covreach", "-C", certificate, "model.tck"])?.text;
            let zones = stored(&said).ok_or_else(|| self.folder.refusal(&REACH, said.lines()))?;
            Ok((zones, said))
        };
        if self.zones.map_or_else(|| search("none").map(|it| it.0), Ok)? > MOST_ZONES {
            return Ok(Vec::new());
        }
        Ok(certificate::states(&search("graph")?.1))
    }

    fn run_to(&mut self, _: &Values) -> Result<Lasso, Halt> {
        Ok(Lasso::default())
    }
}

fn stored(said: &str) -> Option<u64> {
    said.lines().find_map(|line| line.strip_prefix("STORED_STATES ")?.parse().ok())
}

/// The start, and the states that steps of the model lead to.
fn steps(Certificate { moments, loop_start }: Certificate) -> Lasso {
    let is_own =
        |event: &String| event.split_once('@').is_some_and(|it| HOUSEKEEPING.contains(&it.1));
    let is_step = |moment: &&Moment| !moment.events.iter().any(is_own);
    let times = moments.iter().filter(is_step).chain(moments.last()).map(|it| it.time);
    Lasso {
        states: moments.iter().filter(is_step).map(|it| it.values.clone()).collect(),
        loop_start: loop_start.map(|at| moments[..=at].iter().filter(is_step).count() - 1),
        pace: times.collect::<Option<_>>().map_or(Pace::Stepwise, Pace::Timed),
    }
}
