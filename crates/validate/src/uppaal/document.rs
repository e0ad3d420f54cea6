//! The XML around the declarations: templates with their locations and edges, the system, the queries.

use std::collections::HashMap;
use std::sync::Arc;

use roxmltree::Node;
use veristate_model::checked::{Runs, Value};
use veristate_model::{Diagnostic, FileId, Span};

use super::declaration::{Named, Reader, Scopes};
use super::expression::{LEXICON, Position};
use super::{Direction, Edge, Location, Network, Process};
use crate::code::{Cell, Grammar, MOST_WAYS, Place, Range, Read, Term, each_way};
use crate::formula::Operator;
use crate::text::{Claim, Demand, Watch};
use crate::xml::{self, child, children, text_of};

struct Document {
    file: FileId,
    network: Network,
    scopes: Scopes,
}

pub fn read(file: FileId, text: &str, unit: Value) -> Read<Network> {
    let tree = veristate_read::xmi::parse(file, text)?;
    let root = tree.root_element();
    let network = Network { unit, ..Network::default() };
    let mut document = Document { file, network, scopes: Scopes::default() };
    let system = child(root, "system").filter(|_| root.has_tag_name("nta"));
    let system = system.ok_or_else(|| document.fault(root, "this is no `nta` with a `system`"))?;
    document.allow(root, &["declaration", "template", "system", "queries"])?;
    document.declarations(root)?;
    let names = document.code(system, |reader| {
        reader.tokens.expect("system")?;
        let names = reader.list(",", |it| it.tokens.name())?;
        reader.tokens.expect(";").map(|()| names)
    })?;
    for name in names {
        let template = children(root, "template").find(|&it| text_of(it, "name") == name);
        let missing = || document.fault(system, format!("there is no template `{name}`"));
        document.template(name, template.ok_or_else(missing)?)?;
    }
    let mut queries = children(root, "queries").flat_map(|it| children(it, "query"));
    queries.try_for_each(|query| document.query(query))?;
    Ok(document.network)
}

impl Document {
    fn declarations(&mut self, parent: Node) -> Read<()> {
        children(parent, "declaration").try_for_each(|it| self.code(it, |it| it.declarations()))
    }

    fn template(&mut self, name: &str, template: Node) -> Read<()> {
        self.allow(
            template,
            &["name", "parameter", "declaration", "location", "init", "transition"],
        )?;
        if !text_of(template, "parameter").is_empty() || self.scopes.names.contains_key(name) {
            return Err(self.fault(template, "a template has no parameters, and a name of its own"));
        }
        let outside = self.scopes.names.clone();
        self.scopes.process = Some(name.to_owned());
        self.declarations(template)?;

        let nodes: Vec<_> = children(template, "location").collect();
        let ids: Vec<_> = nodes.iter().map(|it| it.attribute("id").unwrap_or_default()).collect();
        let name_of = |(&node, id)| {
            Arc::from(Some(text_of(node, "name")).filter(|it| !it.is_empty()).unwrap_or(id))
        };
        let symbols: Arc<[Arc<str>]> = nodes.iter().zip(ids.iter().copied()).map(name_of).collect();
        let mut own = HashMap::new();
        for (at, symbol) in symbols.iter().enumerate() {
            if self.scopes.names.contains_key(&**symbol) {
                return Err(
                    self.fault(nodes[at], format!("this location hides another `{symbol}`"))
                );
            }
            if own.insert(symbol.to_string(), at).is_some() || ids[..at].contains(&ids[at]) {
                return Err(
                    self.fault(nodes[at], "this location has the name or the id of another")
                );
            }
        }
        let mut locations = nodes.iter().map(|&it| self.location(it)).collect::<Read<Vec<_>>>()?;
        for node in children(template, "transition") {
            let (source, target) =
                (self.end(node, "source", &ids)?, self.end(node, "target", &ids)?);
            let label = format!("{name}: {} -> {}", symbols[source], symbols[target]);
            locations[source].edges.push(self.edge(node, label.into(), target as Value)?);
        }
        let initial = self.end(template, "init", &ids)? as Value;
        let range = (0, symbols.len() as Value - 1);
        let cell = self.network.add(Cell { symbols, ..Cell::new(name.to_owned(), range) }, initial);
        self.network.processes.push(Process { cell, locations });

        let members = std::mem::replace(&mut self.scopes.names, outside);
        let process = Named::Process { cell, locations: own.into(), members: members.into() };
        self.scopes.names.insert(name.to_owned(), process);
        self.scopes.process = None;
        Ok(())
    }

    fn location(&mut self, node: Node) -> Read<Location> {
        self.allow(node, &["name", "label", "urgent", "committed"])?;
        let [invariant] = self.labels(node, ["invariant"])?;
        Ok(Location {
            invariant: self.condition(invariant, Position::Invariant)?,
            is_urgent: child(node, "urgent").is_some(),
            is_committed: child(node, "committed").is_some(),
            edges: Vec::new(),
        })
    }

    fn edge(&mut self, node: Node, name: Arc<str>, target: Value) -> Read<Edge> {
        self.allow(node, &["source", "target", "label", "nail"])?;
        let kinds = ["select", "guard", "synchronisation", "assignment"];
        let [select, guard, sync, updates] = self.labels(node, kinds)?;
        let select = select.map(|it| self.code(it, |it| it.list(",", Reader::bound_name)));
        let ranges: Vec<Range> = select.transpose()?.unwrap_or_default();
        let too_many =
            || self.fault(node, format!("this edge selects more than {MOST_WAYS} values"));
        let ways = each_way(&ranges).ok_or_else(too_many)?;
        let sync = sync.map(|it| self.code(it, |it| it.sync())).transpose()?;
        let is_urgent = sync.is_some_and(|(channel, _)| self.network.channels[channel].is_urgent);
        let guard =
            self.condition(guard, if is_urgent { Position::UrgentGuard } else { Position::Guard })?;
        let updates = updates.map(|it| self.code(it, |it| it.list(",", Reader::update)));
        let updates = updates.transpose()?.unwrap_or_default();
        self.scopes.locals.clear();
        Ok(Edge { name, ways, guard, sync, updates, target })
    }

    /// A query has the first word of its comment for a name.
    fn query(&mut self, query: Node) -> Read<()> {
        let Some(formula) =
            child(query, "formula").filter(|_| !text_of(query, "formula").is_empty())
        else {
            return Ok(());
        };
        let term = self.code(formula, |it| it.query())?;
        let first = self.network.atoms.len();
        let watch = self.watch(&term);
        let claim = term.formula(&mut self.network.atoms);
        if std::mem::take(&mut self.scopes.names_deadlock) {
            self.network.on_deadlock.extend(first..self.network.atoms.len());
        }
        let name = text_of(query, "comment").split([' ', ':', '\n']).next().unwrap_or_default();
        self.network.claims.push(Claim { name: name.to_owned(), formula: claim, watch });
        Ok(())
    }

    /// Takes `A[] premise imply demand` and `E<> premise && clock <= bound` apart.
    fn watch(&mut self, query: &Term) -> Option<Watch> {
        let Term::Temporal(Some(runs), operator, operands) = query else { return None };
        let (premise, demand) = match (runs, operator, &operands[..]) {
            (Runs::All, Operator::Globally, [Term::Implies(premise, demand)]) => {
                (Term::clone(premise), &**demand)
            }
            (Runs::Some, Operator::Finally, [Term::And(all)]) => {
                let (last, others) = all.split_last()?;
                self.time(last)?;
                (Term::And(others.to_vec()), last)
            }
            _ => return None,
        };
        let (time, atoms) = (self.time(demand), &mut self.network.atoms);
        let premise = premise.formula(atoms).atom()?;
        let demand = time.or_else(|| demand.clone().formula(atoms).atom().map(Demand::Atom))?;
        Some(Watch { premise, demand })
    }

    fn time(&self, term: &Term) -> Option<Demand> {
        let Term::Binary(operator, clock, bound) = term else { return None };
        let (&Term::Read(Place::Cell(cell)), &Term::Constant(bound)) = (&**clock, &**bound) else {
            return None;
        };
        let cell = &self.network.code.cells[cell];
        cell.is_clock.then(|| Demand::Time(cell.name.clone(), *operator, bound))
    }

    fn condition(&mut self, label: Option<Node>, position: Position) -> Read<Term> {
        label.map_or(Ok(Term::Constant(1)), |it| self.code(it, |it| it.condition(position)))
    }

    /// Reads all the text of an element.
    fn code<'t, T>(
        &mut self,
        element: Node<'t, '_>,
        read: impl for<'r> FnOnce(&mut Reader<'r, 't>) -> Read<T>,
    ) -> Read<T> {
        if element.children().nth(1).is_some() {
            return Err(self.fault(element, "this element has more than plain text"));
        }
        let span = Span::new(self.file, element.first_child().unwrap_or(element).range());
        let text = element.text().unwrap_or_default();
        let mut reader = Reader::new(text, span, &mut self.network, &mut self.scopes);
        let value = read(&mut reader)?;
        reader.tokens.expect("").map(|()| value)
    }

    /// The label of each kind, unless it is missing or blank.
    fn labels<'a, 'x, const N: usize>(
        &self,
        parent: Node<'a, 'x>,
        kinds: [&str; N],
    ) -> Read<[Option<Node<'a, 'x>>; N]> {
        let mut found = [None; N];
        for label in children(parent, "label") {
            let kind = label.attribute("kind").unwrap_or_default();
            match kinds.iter().position(|it| *it == kind) {
                _ if kind == "comments" || label.text().is_none_or(|it| it.trim().is_empty()) => {}
                Some(at) if found[at].is_none() => found[at] = Some(label),
                _ => return Err(self.fault(label, format!("a label `{kind}` is not read here"))),
            }
        }
        Ok(found)
    }

    /// The position of the location that a child refers to.
    fn end(&self, parent: Node, tag: &str, ids: &[&str]) -> Read<usize> {
        let id = child(parent, tag).and_then(|it| it.attribute("ref"));
        let found = ids.iter().position(|&it| Some(it) == id);
        found.ok_or_else(|| {
            self.fault(parent, format!("its `{tag}` is no location of the template"))
        })
    }

    fn allow(&self, parent: Node, known: &[&str]) -> Read<()> {
        xml::allow(self.file, parent, known, LEXICON.hint)
    }

    fn fault(&self, node: Node, message: impl Into<String>) -> Box<Diagnostic> {
        xml::fault(self.file, node, message, LEXICON.hint)
    }
}

impl Reader<'_, '_> {
    fn sync(&mut self) -> Read<(usize, Direction)> {
        let name = self.tokens.name()?;
        let Some(&Named::Channel(channel)) = self.scopes.names.get(name) else {
            return Err(self.tokens.fault(format!("`{name}` is no channel")));
        };
        match self.tokens.eat("?") {
            true => Ok((channel, Direction::Receives)),
            false => self.tokens.expect("!").map(|()| (channel, Direction::Sends)),
        }
    }

    fn query(&mut self) -> Read<Term> {
        let forms = [
            ("A", "[]", Runs::All, Operator::Globally),
            ("A", "<>", Runs::All, Operator::Finally),
            ("E", "[]", Runs::Some, Operator::Globally),
            ("E", "<>", Runs::Some, Operator::Finally),
        ];
        let temporal =
            |runs, operator, operand| Term::Temporal(Some(runs), operator, vec![operand]);
        let start = (self.tokens.ahead(0), self.tokens.ahead(1));
        if let Some((_, _, runs, operator)) = forms.into_iter().find(|it| (it.0, it.1) == start) {
            self.tokens.at += 2;
            return Ok(temporal(runs, operator, self.condition(Position::Query)?));
        }
        let premise = self.condition(Position::Query)?;
        self.tokens.expect("-->")?;
        let aim = temporal(Runs::All, Operator::Finally, self.condition(Position::Query)?);
        Ok(temporal(Runs::All, Operator::Globally, Term::Implies(premise.into(), aim.into())))
    }
}
