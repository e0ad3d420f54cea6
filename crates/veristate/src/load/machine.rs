//! The one state machine of a file, for the commands that work on one.

use veristate_model::checked::scenario::Scenario;
use veristate_model::checked::{CheckedModel, Expr, ObjectId, Type};
use veristate_model::run::Message;
use veristate_model::syntax::Name;
use veristate_model::{Checked, Settings, Severity};
use veristate_read::{Diagram, DiagramKind};

use super::Input;
use crate::{Remark, Report, Verdict};

/// A well-formed model, with the watches and events of the script in its terms.
pub(crate) struct Machine {
    /// Which of the input's diagrams it is.
    pub diagram: usize,
    pub model: CheckedModel,
    pub watches: Vec<(Expr, Type)>,
    pub deliveries: Vec<(ObjectId, Message)>,
}

impl Input {
    pub(crate) fn machine(&self) -> Result<Machine, Box<Report>> {
        Ok(self.machine_with(self.settings.clone())?.0)
    }

    /// With one of its [imported scenarios](Self::imported_scenarios) in its terms.
    pub(crate) fn machine_with_scenario(
        &self,
        name: &Name,
    ) -> Result<(Machine, Scenario), Box<Report>> {
        let settings = Settings { scenarios: vec![name.clone()], ..self.settings.clone() };
        let (machine, mut scenarios) = self.machine_with(settings)?;
        Ok((machine, scenarios.remove(0)))
    }

    fn machine_with(&self, settings: Settings) -> Result<(Machine, Vec<Scenario>), Box<Report>> {
        let mut machines =
            self.diagrams.iter().enumerate().filter_map(|(at, it)| Some((at, it.model.as_ref()?)));
        let (first, second) = (machines.next(), machines.next());
        if second.is_some() {
            let remark = Remark::new(format!("`{}` has several state machines", self.file));
            return Err(self.invalid([remark.with_hint(self.choices())]));
        }
        let checked =
            first.map(|(_, model)| self.elaborate_with(model, settings)).unwrap_or_default();
        let drawn =
            self.diagrams.iter().enumerate().filter(|(at, _)| first.is_none_or(|it| it.0 == *at));
        let said = drawn.flat_map(|(_, it)| &it.diagnostics).chain(&checked.diagnostics);
        let faults: Vec<_> = said.filter(|it| it.severity == Severity::Error).cloned().collect();
        if !faults.is_empty() {
            let mut report = self.refusal(&faults);
            if faults.iter().all(|fault| fault.check.is_some()) {
                report.verdict = Verdict::Fail;
            }
            return Err(report);
        }
        let (Some((diagram, _)), Some(model)) = (first, checked.model) else {
            return Err(
                self.invalid([Remark::new(format!("`{}` has no state machine", self.file))])
            );
        };
        let Checked { watches, deliveries, scenarios, .. } = checked;
        Ok((Machine { diagram, model, watches, deliveries }, scenarios))
    }

    /// An ill-formed model passes: it can be written or drawn, and is as ill-formed afterwards.
    pub(crate) fn require_understood(&self) -> Result<(), Box<Report>> {
        let faults: Vec<_> = self.diagrams.iter().flat_map(|it| self.faults(it)).collect();
        if faults.is_empty() { Ok(()) } else { Err(self.refusal(&faults)) }
    }

    fn faults(&self, diagram: &Diagram) -> Vec<veristate_model::Diagnostic> {
        let mut said = diagram.diagnostics.clone();
        if let Some(model) = &diagram.model {
            said.extend(self.elaborate(model).diagnostics);
            said.retain(|it| it.check.is_none());
        }
        said.retain(|it| it.severity == Severity::Error && diagram.kind != DiagramKind::Sequence);
        said
    }

    /// The lines of a diagram that its model leaves out.
    pub(crate) fn not_understood(&self, diagram: &Diagram) -> Vec<Remark> {
        let unread = diagram.diagnostics.iter().filter(|it| it.check == Some("not-understood"));
        unread.map(|it| self.places.diagnostic(it).remark).collect()
    }
}
