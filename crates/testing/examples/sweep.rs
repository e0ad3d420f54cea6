//! Holds the engines to each other on a range of seeds, or on given models.

use std::collections::BTreeMap;
use std::process::ExitCode;

use veristate_decide::Engine;
use veristate_testing::{
    ENGINES, Failure, TemporalTally, compare, compile, generate, generate_timed, network,
    temporal_model, try_family, try_network, try_seed, try_temporal, try_timed_seed,
};

const USAGE: &str = "\
usage: sweep [--timed] [--interpreter] [--keep-going] (SEED | FIRST..END | FILE.vsm)...
       sweep --networks [--keep-going] (SEED | FIRST..END)...
       sweep --families (SEED | FIRST..END)...
       sweep --temporal [--interpreter] (SEED | FIRST..END)...
       sweep [--networks | --temporal | --timed] --show SEED
  --networks     hold partial order to the plain search, on models made for it
  --temporal     hold LTL, CTL and the patterns to their plain meaning
  --timed        make models with time
  --interpreter  leave the compiled engine out
  --keep-going   go on after a difference
  --families     hold reduced searches to plain ones, on families of identical objects
  --show         print the seed's model";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (flags, targets): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|it| it.starts_with('-'));
    let is_known = |flag: &&str| {
        [
            "--interpreter",
            "--networks",
            "--families",
            "--keep-going",
            "--show",
            "--temporal",
            "--timed",
        ]
        .contains(flag)
    };
    if targets.is_empty() || !flags.iter().all(is_known) {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }
    let are_networks = flags.contains(&"--networks");
    let are_timed = flags.contains(&"--timed");
    if flags.contains(&"--show") {
        let generate = if are_timed { generate_timed } else { generate };
        let text = |seed| match (are_networks, flags.contains(&"--temporal")) {
            (true, _) => network(seed),
            (_, true) => temporal_model(seed),
            _ => generate(seed).0.text(),
        };
        let seeds = targets.into_iter().filter_map(seeds).flatten();
        seeds.for_each(|seed| println!("// seed {seed}\n{}", text(seed)));
        return ExitCode::SUCCESS;
    }
    if flags.contains(&"--families") {
        return families(targets.into_iter().filter_map(seeds).flatten());
    }
    let engines = if flags.contains(&"--interpreter") { &[Engine::Interpreter] } else { ENGINES };
    if flags.contains(&"--temporal") {
        return temporal(targets.into_iter().filter_map(seeds).flatten(), engines);
    }
    // A panic is reported as a difference, once, and not again at each step of shrinking.
    std::panic::set_hook(Box::new(|_| {}));
    let (mut agreed, mut failed, mut states) = (0, 0, 0);
    let trial = |seed| match (are_networks, are_timed) {
        (true, _) => try_network(seed),
        (_, true) => try_timed_seed(seed, engines),
        _ => try_seed(seed, engines),
    };
    for result in targets.into_iter().flat_map(|target| trials(target, engines, &trial)) {
        match result {
            Ok(compared) => (agreed, states) = (agreed + 1, states + compared),
            Err(report) => {
                failed += 1;
                println!("{report}\n");
                if !flags.contains(&"--keep-going") {
                    break;
                }
            }
        }
    }
    let counted = if are_networks { "with a saving of" } else { "in" };
    println!("{agreed} models agree {counted} {states} states, {failed} differ");
    ExitCode::from(u8::from(failed > 0))
}

fn families(seeds: impl Iterator<Item = u64>) -> ExitCode {
    let (mut agreed, mut cuts) = (0, BTreeMap::<String, Vec<u64>>::new());
    for seed in seeds {
        match try_family(seed) {
            Ok(None) => {}
            Ok(Some([plain, reduced])) => {
                agreed += 1;
                if reduced.states < plain.states {
                    cuts.entry(format!("{:?}", reduced.reductions)).or_default().push(seed);
                }
            }
            Err(failure) => {
                println!("{failure}");
                return ExitCode::FAILURE;
            }
        }
    }
    println!("{agreed} models agree");
    cuts.iter().for_each(|(used, seeds)| println!("{used} cut {}: {seeds:?}", seeds.len()));
    ExitCode::SUCCESS
}

fn temporal(seeds: impl Iterator<Item = u64>, engines: &[Engine]) -> ExitCode {
    let mut tally = TemporalTally::default();
    for seed in seeds {
        match try_temporal(seed, engines) {
            Ok(compared) => tally += compared,
            Err(failure) => {
                println!("{failure}");
                return ExitCode::FAILURE;
            }
        }
    }
    let TemporalTally { models, holding, violated, pairs, lassos } = tally;
    println!("{models} models agree: {holding} requirements hold, and {violated} do not");
    println!("{pairs} formulas were decided in both logics, and {lassos} lassos replayed");
    ExitCode::SUCCESS
}

fn seeds(target: &str) -> Option<std::ops::Range<u64>> {
    match target.split_once("..") {
        Some((first, end)) => Some(first.parse().ok()?..end.parse().ok()?),
        None => target.parse().ok().map(|seed: u64| seed..seed.saturating_add(1)),
    }
}

fn trials<'a>(
    target: &'a str,
    engines: &'a [Engine],
    trial: &'a impl Fn(u64) -> Result<usize, Failure>,
) -> Box<dyn Iterator<Item = Result<usize, String>> + 'a> {
    match seeds(target) {
        Some(seeds) => Box::new(seeds.map(move |seed| trial(seed).map_err(|it| it.to_string()))),
        None => Box::new(
            [try_file(target, engines).map_err(|it| format!("{target}: {it}"))].into_iter(),
        ),
    }
}

fn try_file(path: &str, engines: &[Engine]) -> Result<usize, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let model = compile(&text).map_err(|errors| format!("{errors:?}"))?;
    compare(&model, &text, engines).map_err(|difference| difference.to_string())
}
