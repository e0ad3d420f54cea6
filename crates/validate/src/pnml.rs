//! Place/transition nets in PNML (ISO/IEC 15909-2), run by the firing rule.
//!
//! A net has no comment that survives an editor, so the names of its places are its map back.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use roxmltree::Node;
use veristate_model::checked::{CheckedModel, Value};
use veristate_model::map::{Datum, Entry, MapBack, Spelling};
use veristate_model::{Diagnostic, FileId};

use crate::code::Read;
use crate::text::{Move, State, Text};
use crate::xml::{self, child, children, tag, text_of};

const HINT: &str = "only plain place/transition nets are read: markings, arcs and their weights";

/// Tokens by place. A state holds the same pairs in a row, without the empty places.
type Marking = BTreeMap<Value, Value>;

#[derive(Default)]
pub struct Net {
    /// The number of each place, by its id.
    places: HashMap<String, Value>,
    /// The id and the name of each place.
    names: Vec<(String, String)>,
    initial: Marking,
    transitions: Vec<Transition>,
    /// The transitions by their last input place, if they have one.
    waiting: HashMap<Option<Value>, Vec<usize>>,
}

struct Transition {
    name: Arc<str>,
    takes: Marking,
    gives: Marking,
}

struct Reader {
    file: FileId,
    net: Net,
    transitions: HashMap<String, usize>,
}

impl Net {
    pub fn read(file: FileId, text: &str) -> Read<Self> {
        let document = veristate_read::xmi::parse(file, text)?;
        let mut reader = Reader { file, net: Net::default(), transitions: HashMap::new() };
        let objects = reader.objects(document.root_element())?;
        let (arcs, nodes): (Vec<_>, Vec<_>) = objects.into_iter().partition(|it| tag(it) == "arc");
        nodes.into_iter().try_for_each(|node| reader.node(node))?;
        arcs.into_iter().try_for_each(|arc| reader.arc(arc))?;
        let mut net = reader.net;
        for (position, transition) in net.transitions.iter().enumerate() {
            net.waiting.entry(transition.takes.keys().last().copied()).or_default().push(position);
        }
        Ok(net)
    }

    /// What the names of the places say, if any says anything of `model`.
    pub fn map(&self, model: &CheckedModel) -> Option<MapBack> {
        let spelling = Spelling::new(model);
        let entry = |(id, name): &(String, String)| {
            let meaning = spelling.read(name)?;
            Some(Entry::When { variable: id.clone(), value: Datum::Number(1), meaning })
        };
        let entries: Vec<_> = self.names.iter().filter_map(entry).collect();
        (!entries.is_empty()).then_some(MapBack { entries })
    }
}

impl Text for Net {
    fn moves(&self, from: Option<&[Value]>) -> Vec<Move> {
        let Some(from) = from else {
            return vec![Move {
                name: Some("initial marking".into()),
                to: Ok(state(&self.initial)),
            }];
        };
        let marking: Marking = from.chunks(2).map(|pair| (pair[0], pair[1])).collect();
        let fire = |&position: &usize| {
            let Transition { name, takes, gives } = &self.transitions[position];
            takes.iter().all(|(place, needed)| marking.get(place) >= Some(needed)).then(|| {
                let mut after = marking.clone();
                takes
                    .iter()
                    .for_each(|(&place, tokens)| *after.entry(place).or_default() -= tokens);
                gives
                    .iter()
                    .for_each(|(&place, tokens)| *after.entry(place).or_default() += tokens);
                Move { name: Some(name.clone()), to: Ok(state(&after)) }
            })
        };
        let marked = marking.keys().copied().map(Some).chain([None]);
        marked.filter_map(|place| self.waiting.get(&place)).flatten().filter_map(fire).collect()
    }

    fn value(&self, state: &[Value], variable: &str) -> Option<Datum> {
        let (pairs, place) = (state.as_chunks::<2>().0, self.places.get(variable)?);
        let found = pairs.binary_search_by_key(place, |pair| pair[0]);
        Some(Datum::Number(found.map_or(0, |at| pairs[at][1])))
    }
}

fn state(marking: &Marking) -> State {
    let marked = marking.iter().filter(|(_, tokens)| **tokens > 0);
    marked.flat_map(|(&place, &tokens)| [place, tokens]).collect()
}

impl Reader {
    /// The places, transitions and arcs of the one net, on whatever pages.
    fn objects<'a, 'x>(&self, root: Node<'a, 'x>) -> Read<Vec<Node<'a, 'x>>> {
        let nets: Vec<_> = children(root, "net").collect();
        let ("pnml", &[net]) = (tag(&root), &nets[..]) else {
            return Err(self.fault(root, "this is not a `pnml` element with one `net`"));
        };
        let kind = net.attribute("type").unwrap_or_default().to_lowercase();
        if !kind.contains("ptnet") && !kind.contains("pnmlcoremodel") {
            return Err(self.fault(net, "this is not a place/transition net"));
        }
        let (mut objects, mut pages) = (Vec::new(), vec![net]);
        while let Some(page) = pages.pop() {
            self.allow(page, &["page", "place", "transition", "arc", "finalmarkings"])?;
            for child in page.children() {
                match tag(&child) {
                    "page" => pages.push(child),
                    "place" | "transition" | "arc" => objects.push(child),
                    _ => {}
                }
            }
        }
        Ok(objects)
    }

    fn node(&mut self, node: Node) -> Read<()> {
        let id = self.attribute(node, "id")?.to_owned();
        if self.net.places.contains_key(&id) || self.transitions.contains_key(&id) {
            return Err(self.fault(node, format!("the id `{id}` is used twice")));
        }
        let name = label(node, "name").unwrap_or_default().to_owned();
        if tag(&node) == "place" {
            self.allow(node, &["initialMarking"])?;
            let place = self.net.names.len() as Value;
            self.net.initial.insert(place, self.number(node, "initialMarking", 0)?);
            self.net.places.insert(id.clone(), place);
            self.net.names.push((id, name));
        } else {
            self.allow(node, &[])?;
            let name = if name.is_empty() { id.clone() } else { format!("{id} ({name})") }.into();
            self.transitions.insert(id, self.net.transitions.len());
            self.net.transitions.push(Transition { name, takes: [].into(), gives: [].into() });
        }
        Ok(())
    }

    fn arc(&mut self, arc: Node) -> Read<()> {
        self.allow(arc, &["inscription"])?;
        if arc.attribute("type").is_some_and(|kind| kind != "normal") {
            return Err(self.fault(arc, "an arc of a special type is not read"));
        }
        let (source, target) = (self.attribute(arc, "source")?, self.attribute(arc, "target")?);
        let weight = self.number(arc, "inscription", 1)?;
        let ends =
            |place, transition| self.net.places.get(place).zip(self.transitions.get(transition));
        let (place, tokens) = match (ends(source, target), ends(target, source)) {
            (Some((&place, &it)), _) => (place, &mut self.net.transitions[it].takes),
            (_, Some((&place, &it))) => (place, &mut self.net.transitions[it].gives),
            _ => {
                let message = format!("`{source}` and `{target}` are not a place and a transition");
                return Err(self.fault(arc, message));
            }
        };
        *tokens.entry(place).or_default() += weight;
        Ok(())
    }

    /// The number in a label, which is also the least that it may be.
    fn number(&self, node: Node, name: &str, default: u32) -> Read<Value> {
        let Some(label) = label(node, name) else { return Ok(default.into()) };
        let number = label.parse::<u32>().ok();
        let fault =
            || self.fault(node, format!("its `{name}` is no whole number from {default} up"));
        number.filter(|&it| it >= default).map(Value::from).ok_or_else(fault)
    }

    fn attribute<'a>(&self, node: Node<'a, '_>, name: &str) -> Read<&'a str> {
        node.attribute(name).ok_or_else(|| self.fault(node, format!("it has no `{name}`")))
    }

    /// Refuses any child that could bear on the net's behaviour, but for these.
    fn allow(&self, node: Node, known: &[&str]) -> Read<()> {
        xml::allow(self.file, node, &[known, &["name", "graphics", "toolspecific"]].concat(), HINT)
    }

    fn fault(&self, node: Node, message: impl Into<String>) -> Box<Diagnostic> {
        xml::fault(self.file, node, message, HINT)
    }
}

fn label<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(node, name).map(|label| text_of(label, "text"))
}
