//! From a path and options to diagrams that are ready for the checker.

mod arguments;
mod declared;
mod machine;
mod places;
mod project;

use std::path::Path;

pub(crate) use arguments::requirement_name;
pub(crate) use declared::Declared;
pub(crate) use machine::Machine;
pub(crate) use places::Places;
pub(crate) use project::{checkout_of, project_of};
use veristate_model::syntax::interaction::Interaction;
use veristate_model::syntax::{self, Item, Name};
use veristate_model::{Checked, Settings, checked};
use veristate_read::drawing::Text;
use veristate_read::files::{Files, Refusal};
use veristate_read::{Diagram, Unread};

use crate::{Diagnostic, Options, Remark, Report, Script, words};

/// The diagrams of one file that the options select. There is at least one.
#[derive(Debug)]
pub(crate) struct Input {
    pub file: String,
    pub places: Places,
    pub diagrams: Vec<Diagram>,
    unselected: Vec<Diagram>,
    settings: Settings,
}

/// Why a file gave no input. A walk through a folder passes over the first two.
pub(crate) enum Unloaded {
    NoDiagram,
    OtherNotation(&'static str),
    Invalid(Box<Report>),
}

impl Input {
    pub(crate) fn load(
        path: &Path,
        files: &dyn Files,
        options: &Options,
        script: &Script,
    ) -> Result<Self, Unloaded> {
        let project = options.project.clone().unwrap_or_else(|| project_of(path));
        let reading = veristate_read::Options { strict: options.strict, project };
        let mut document = veristate_read::read_path(path, files, &reading);
        let (settings, mut faults) = arguments::parse(options, script, &mut document.sources);
        let file = path.display().to_string();
        let diagrams = match document.content {
            Ok(diagrams) => diagrams,
            Err(Unread::NoDiagram) => return Err(Unloaded::NoDiagram),
            Err(Unread::OtherNotation(name)) => return Err(Unloaded::OtherNotation(name)),
            Err(Unread::Refused(refusal)) => {
                let report = Report::invalid(&file, unreadable(&file, &refusal));
                return Err(Unloaded::Invalid(Box::new(report)));
            }
            Err(Unread::Invalid(diagnostics)) => {
                faults.extend(diagnostics);
                Vec::new()
            }
        };
        let places = Places::new(document.sources, document.elements);
        let mut input = Self { file, places, diagrams, unselected: Vec::new(), settings };
        if !faults.is_empty() {
            return Err(Unloaded::Invalid(input.refusal(&faults)));
        }
        if let Some(wanted) = &options.diagram {
            input.select(wanted).map_err(Unloaded::Invalid)?;
        }
        Ok(input)
    }

    /// As [`Input::load`], for a file that the user named and that the options speak of alone.
    pub(crate) fn load_named(
        path: &Path,
        files: &dyn Files,
        options: &Options,
        script: &Script,
    ) -> Result<Self, Box<Report>> {
        let input = Self::load(path, files, options, script).map_err(|why| why.report(path))?;
        let mut declared = Declared::of(&input.diagrams).misuses(options).peekable();
        match declared.peek() {
            None => Ok(input),
            Some(_) => Err(input.invalid(declared)),
        }
    }

    /// Checks the names, types and well-formedness of one diagram's model.
    pub(crate) fn elaborate(&self, model: &syntax::File) -> Checked {
        self.elaborate_with(model, self.settings.clone())
    }

    fn elaborate_with(&self, model: &syntax::File, mut settings: Settings) -> Checked {
        // A constant may belong to another diagram or file. `Declared` sees that it belongs to some.
        settings.defines.retain(|(name, _)| declared::constants(model).any(|it| it == name.text));
        let beside = self.interactions().map(|(name, it)| Item::Scenario(name, it.clone()));
        let beside: Vec<Item> = beside.collect();
        if beside.is_empty() {
            return veristate_model::check(model, &settings);
        }
        veristate_model::check(
            &syntax::File { items: [&model.items[..], &beside].concat() },
            &settings,
        )
    }

    /// The sequence diagrams of the file, selected or not. Its machines and each other can name them.
    pub(crate) fn interactions(&self) -> impl Iterator<Item = (Name, &Interaction)> {
        let all = self.diagrams.iter().chain(&self.unselected);
        all.filter_map(|it| Some((Name::new(&it.name, it.span), it.interaction.as_ref()?)))
    }

    /// The names of the sequence diagrams that its models import.
    pub(crate) fn imported_scenarios(&self) -> impl Iterator<Item = &Name> {
        self.items()
            .filter_map(|it| if let Item::Scenario(name, _) = it { Some(name) } else { None })
    }

    pub(crate) fn has_requirements(&self) -> bool {
        self.items().any(|it| matches!(it, Item::Check(_)))
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.diagrams.iter().flat_map(|it| &it.model).flat_map(|model| &model.items)
    }

    /// The variation points of the options, for what has no model.
    pub(crate) fn variations(&self) -> Result<checked::Options, Box<Report>> {
        veristate_model::variations(&self.settings.options).map_err(|faults| self.refusal(&faults))
    }

    /// `model` with the constants and variation points of the options written into it.
    pub(crate) fn with_options(&self, model: &syntax::File) -> syntax::File {
        let Settings { defines, options, .. } = &self.settings;
        let mut items = model.items.clone();
        for (name, new_value) in defines {
            for item in &mut items {
                if let Item::Constant(constant, value) = item
                    && constant.text == name.text
                {
                    value.clone_from(new_value);
                }
            }
        }
        for (name, value) in options {
            items.retain(|item| !matches!(item, Item::Option(old, _) if old.text == name.text));
            items.push(Item::Option(name.clone(), value.clone()));
        }
        syntax::File { items }
    }

    /// The report that `diagnostics` keep the file from being used.
    pub(crate) fn refusal(&self, diagnostics: &[veristate_model::Diagnostic]) -> Box<Report> {
        let diagnostics = diagnostics.iter().map(|it| self.places.diagnostic(it)).collect();
        Box::new(Report { diagnostics, ..self.report() })
    }

    pub(crate) fn invalid(&self, remarks: impl IntoIterator<Item = Remark>) -> Box<Report> {
        let diagnostics = remarks.into_iter().map(Diagnostic::error).collect();
        Box::new(Report { diagnostics, ..self.report() })
    }

    /// A report on this file that says nothing yet.
    pub(crate) fn report(&self) -> Report {
        Report::empty(&self.file, self.places.sources.clone())
    }

    /// The hint that tells how to pick one diagram.
    pub(crate) fn choices(&self) -> String {
        let choice = |(index, diagram): (usize, &Diagram)| {
            let line = self.places.sources.location(diagram.span).line;
            format!("{} (`{}`, line {line})", index + 1, diagram.name)
        };
        let choices = words::list(self.diagrams.iter().enumerate().map(choice), "or");
        format!("give `--diagram` a name or a number: {choices}")
    }

    fn select(&mut self, wanted: &str) -> Result<(), Box<Report>> {
        let is_wanted = |index: usize, diagram: &Diagram| match wanted.parse::<usize>() {
            Ok(number) => number == index + 1,
            Err(_) => diagram.name == wanted,
        };
        if !self.diagrams.iter().enumerate().any(|(index, diagram)| is_wanted(index, diagram)) {
            let remark = Remark::new(format!("`{}` has no diagram `{wanted}`", self.file));
            return Err(self.invalid([remark.with_hint(self.choices())]));
        }
        for (index, diagram) in std::mem::take(&mut self.diagrams).into_iter().enumerate() {
            match is_wanted(index, &diagram) {
                true => self.diagrams.push(diagram),
                false => self.unselected.push(diagram),
            }
        }
        Ok(())
    }
}

impl Unloaded {
    pub(crate) fn report(self, path: &Path) -> Box<Report> {
        let file = path.display().to_string();
        let remark = match self {
            Unloaded::Invalid(report) => return report,
            Unloaded::NoDiagram => no_diagram(&file),
            Unloaded::OtherNotation(name) => {
                Remark::new(format!("`{file}` is {name}, which is not read")).with_hint(format!(
                    "{name} runs differently from UML, so a verdict by UML's rules would mislead"
                ))
            }
        };
        Box::new(Report::invalid(file, remark))
    }
}

/// The ids in a diagram's `allow` or `deny` comments.
pub(crate) fn ids(texts: &[Text]) -> Vec<String> {
    texts.iter().map(|id| id.text.clone()).collect()
}

pub(crate) fn no_diagram(place: &str) -> Remark {
    Remark::new(format!("there is no state machine or sequence diagram in `{place}`")).with_hint(
        "veristate reads `.vsm` models, PlantUML and Mermaid (also in Markdown and AsciiDoc), \
         XMI and StarUML",
    )
}

pub(crate) fn unreadable(file: &str, refusal: &Refusal) -> Remark {
    let remark = Remark::new(format!("cannot read `{file}`: {refusal}"));
    match refusal {
        Refusal::Missing => {
            remark.with_hint("check the path; `veristate check .` finds every diagram")
        }
        _ => remark,
    }
}

/// Why a well-formed model could be neither searched nor run.
pub(crate) fn undecidable(error: veristate_decide::Error, places: &Places) -> Vec<Remark> {
    match error {
        veristate_decide::Error::NoCompiler => vec![
            Remark::new("this build has no compiled engine for this processor")
                .with_hint("leave out `--engine`, and the interpreter does the work"),
        ],
        veristate_decide::Error::TooLarge(diagnostic) => {
            vec![places.diagnostic(&diagnostic).remark]
        }
        veristate_decide::Error::Internal(what) => vec![crate::guard::internal_error(&what)],
    }
}
