//! Random requirements on runs, over a few numbered conditions.

use fastrand::Rng;

use crate::compile;

pub(super) const ATOMS: usize = 3;

pub(super) enum Claim {
    Ltl(Tree),
    Ctl {
        formula: Tree,
        /// It says what the claim before it says.
        repeats_ltl: bool,
    },
    /// A form of the language with `P`, `Q` and `R` for its operands.
    Pattern(&'static str, [Tree; 3]),
}

/// A formula of either logic. An operator is spelled as in the language, with `AU` for `A[… U …]`.
#[derive(Clone)]
pub(super) enum Tree {
    Atom(usize),
    Apply(&'static str, Vec<Tree>),
}

const PATTERNS: [&str; 10] = [
    "eventually P",
    "repeatedly P",
    "P leads to Q",
    "A<> P",
    "E[] P",
    "P --> Q",
    "P precedes Q",
    "never P between Q and R",
    "never P after Q",
    "always reachable P",
];

/// Conditions on the states and the steps of the model with this text.
pub(super) fn atoms(random: &mut Rng, text: &str) -> [String; ATOMS] {
    let model = compile(text).expect("a draft is well-formed");
    let name = |object| &model.objects[object].name;
    let states = model.vertices.values().filter(|it| it.state().is_some() && it.parent.is_some());
    let mut on_states =
        Vec::from_iter(states.map(|it| format!("{} in {}", name(it.object), it.name)));
    on_states.extend(["g == 0", "g == 1"].map(String::from));
    let named = model.transitions.values().filter_map(|it| Some((it.object, it.name.as_ref()?)));
    let mut on_steps = Vec::from_iter(named.map(|(it, own)| format!("{} fired {own}", name(it))));
    for object in model.objects.ids() {
        let events = ["received a", "received b", "sent b"];
        on_steps.extend(events.map(|event| format!("{} {event}", name(object))));
    }
    // The name of a state or a transition may be that of several.
    let is_clear =
        |atom: &String| compile(&format!("{text}check atom: reachable {atom}\n")).is_ok();
    std::array::from_fn(|_| {
        let mut draw = || {
            let kind = if random.u8(..3) == 0 { &on_steps } else { &on_states };
            format!("({})", kind[random.usize(..kind.len())])
        };
        std::iter::repeat_with(&mut draw).find(is_clear).expect("it goes on until one is")
    })
}

pub(super) fn claims(random: &mut Rng) -> Vec<Claim> {
    let mut claims = Vec::new();
    for _ in 0..3 {
        let formula = common(random, 2, true);
        claims.push(Claim::Ltl(formula.without_quantifiers()));
        claims.push(Claim::Ctl { formula, repeats_ltl: true });
        claims.push(Claim::Ltl(any(random, 3, &["X", "F", "G", "F", "G", "U", "R", "W"])));
        let formula = any(random, 3, &["AX", "EX", "AF", "EF", "AG", "EG", "AU", "EU"]);
        claims.push(Claim::Ctl { formula, repeats_ltl: false });
    }
    for _ in 0..5 {
        let form = PATTERNS[random.usize(..PATTERNS.len())];
        claims.push(Claim::Pattern(form, std::array::from_fn(|_| literal(random))));
    }
    claims
}

fn literal(random: &mut Rng) -> Tree {
    let atom = Tree::Atom(random.usize(..ATOMS));
    if random.u8(..3) == 0 { Tree::Apply("not", vec![atom]) } else { atom }
}

fn any(random: &mut Rng, depth: usize, operators: &[&'static str]) -> Tree {
    let operator = match random.usize(..10) {
        _ if depth == 0 => return literal(random),
        0 => return literal(random),
        choice @ 1..=4 => ["not", "and", "or", "->"][choice - 1],
        _ => operators[random.usize(..operators.len())],
    };
    let is_binary = ["and", "or", "->", "U", "R", "W", "AU", "EU"].contains(&operator);
    let operands = (0..1 + usize::from(is_binary)).map(|_| any(random, depth - 1, operators));
    Tree::Apply(operator, operands.collect())
}

/// A formula of CTL that says the same as LTL without its `A`s (Maidl, "The common fragment of CTL
/// and LTL", 2000). At the top stands an operator, since a start may have no fair run.
fn common(random: &mut Rng, depth: usize, is_top: bool) -> Tree {
    if depth == 0 && random.bool() {
        return literal(random);
    }
    let inner = |random: &mut Rng| common(random, depth - 1, false);
    match random.usize(
        ..if depth == 0 {
            2
        } else if is_top {
            6
        } else {
            9
        },
    ) {
        0 => Tree::Apply("AF", vec![literal(random)]),
        1 => Tree::Apply("AU", vec![literal(random), literal(random)]),
        2 => Tree::Apply("AX", vec![inner(random)]),
        3..=5 => Tree::Apply("AG", vec![inner(random)]),
        6 => Tree::Apply("and", vec![inner(random), inner(random)]),
        _ => Tree::Apply("->", vec![literal(random), inner(random)]),
    }
}

impl Claim {
    pub fn text(&self, atoms: &[String]) -> String {
        match self {
            Claim::Ltl(formula) => format!("ltl {}", formula.text(atoms)),
            Claim::Ctl { formula, .. } => format!("ctl {}", formula.text(atoms)),
            Claim::Pattern(form, operands) => {
                let word = |word: &str| match ["P", "Q", "R"].iter().position(|it| *it == word) {
                    Some(position) => operands[position].text(atoms),
                    None => word.to_owned(),
                };
                form.split(' ').map(word).collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// The formula of LTL that every fair run must satisfy, if the claim is such a one.
    pub fn linear(&self) -> Option<Tree> {
        let apply = |operator, operand| Tree::Apply(operator, vec![operand]);
        match self {
            Claim::Ltl(formula) => Some(formula.clone()),
            Claim::Pattern("eventually P" | "A<> P", [p, ..]) => Some(apply("F", p.clone())),
            Claim::Pattern("repeatedly P", [p, ..]) => Some(apply("G", apply("F", p.clone()))),
            Claim::Pattern("P leads to Q" | "P --> Q", [p, q, _]) => {
                Some(apply("G", Tree::Apply("->", vec![p.clone(), apply("F", q.clone())])))
            }
            _ => None,
        }
    }
}

impl Tree {
    fn text(&self, atoms: &[String]) -> String {
        let (operator, operands) = match self {
            Tree::Atom(number) => return atoms[*number].clone(),
            Tree::Apply(operator, operands) => (*operator, operands),
        };
        match (operator, &operands.iter().map(|it| it.text(atoms)).collect::<Vec<_>>()[..]) {
            ("AU" | "EU", [left, right]) => format!("({}[{left} U {right}])", &operator[..1]),
            (_, [left, right]) => format!("({left} {operator} {right})"),
            (_, texts) => format!("({operator} {})", texts[0]),
        }
    }

    pub fn without_quantifiers(&self) -> Tree {
        match self {
            Tree::Atom(_) => self.clone(),
            Tree::Apply(operator, operands) => Tree::Apply(
                operator.trim_start_matches('A'),
                operands.iter().map(Tree::without_quantifiers).collect(),
            ),
        }
    }

    pub fn ltl(&self) -> veristate_logic::Ltl {
        use veristate_logic::Ltl;
        let (operator, operands) = match self {
            Tree::Atom(number) => return Ltl::Proposition(*number),
            Tree::Apply(operator, operands) => (*operator, operands),
        };
        let (first, last) = (operands[0].ltl(), operands[operands.len() - 1].ltl());
        match operator {
            "not" => !first,
            "and" => Ltl::And(vec![first, last]),
            "or" => Ltl::Or(vec![first, last]),
            "->" => first.implies(last),
            "X" => Ltl::Next(first.into()),
            "F" => Ltl::Eventually(first.into()),
            "G" => Ltl::Always(first.into()),
            "U" => Ltl::Until(first.into(), last.into()),
            "R" => Ltl::Release(first.into(), last.into()),
            "W" => Ltl::WeakUntil(first.into(), last.into()),
            _ => unreachable!("`{operator}` is no operator of LTL"),
        }
    }
}
