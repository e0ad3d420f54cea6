//! Times as logs write them, in nanoseconds.

use std::ops::Range;

use jiff::tz::Offset;
use jiff::{Timestamp, civil};

use super::Complaint;
use crate::zone::Ticks;

pub const SECOND: Ticks = 1_000_000_000;

/// A number of seconds from here on counts from 1970, which makes it March 1973 or later.
const EPOCH: Ticks = 100_000_000;

/// The seconds since 1970 of the years 2000 to 2099. The unit of any other such time is not guessed.
const PLAUSIBLE: Range<Ticks> = 946_684_800..4_102_444_800;

pub fn unit_named(name: &str) -> Option<Ticks> {
    Some(match name {
        "ns" => 1,
        "us" | "µs" => 1000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "min" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    })
}

/// Reads the times of one log. The first tells what a bare number counts, and from when.
pub struct Timeline {
    unit: Option<Ticks>,
    origin: Option<Origin>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Start,
    Epoch,
    Midnight,
}

impl Timeline {
    /// `unit` is that of a bare number, if the user has named one.
    pub fn new(unit: Option<Ticks>) -> Self {
        Self { unit, origin: None }
    }

    /// Whether the times count from the start of the system.
    pub fn counts_from_start(&self) -> bool {
        self.origin == Some(Origin::Start)
    }

    pub fn read(&mut self, text: &str) -> Result<Ticks, Complaint> {
        let (origin, ticks) = self.number(text)?.or_else(|| calendar(text)).ok_or_else(|| {
            let hint = "write a number, `1500ms`, an epoch time, or `2024-05-17T09:30:00Z`";
            Complaint::new(format!("`{text}` is no time")).with_hint(hint.to_owned())
        })?;
        if *self.origin.get_or_insert(origin) != origin {
            let message =
                format!("`{text}` does not count from the same moment as the earlier times");
            return Err(Complaint::new(message));
        }
        Ok(ticks)
    }

    /// `None` if the text is no number.
    fn number(&mut self, text: &str) -> Result<Option<(Origin, Ticks)>, Complaint> {
        let (digits, name) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let Some(billionths) = billionths(digits.trim_end()) else { return Ok(None) };
        if may_group_thousands(digits.trim_end()) {
            let message = format!("the comma in `{text}` may part thousands, or a fraction");
            let hint = "write thousands with no comma, and a fraction with a point".to_owned();
            return Err(Complaint::new(message).with_hint(hint));
        }
        if name.is_empty() && self.unit.is_none() {
            self.unit = Some(likely_unit(billionths / SECOND).ok_or_else(|| {
                let hint =
                    "name its unit with `--time-unit`, or write a date as `2024-05-17T09:30:00`";
                Complaint::new(format!("`{text}` is no likely time since 1970, in any unit"))
                    .with_hint(hint.to_owned())
            })?);
        }
        let unit = if name.is_empty() { self.unit } else { unit_named(name) };
        Ok(unit.and_then(|unit| billionths.checked_mul(unit)).map(|product| {
            let ticks = product / SECOND;
            let is_early = ticks < EPOCH * SECOND || self.counts_from_start();
            (if is_early { Origin::Start } else { Origin::Epoch }, ticks)
        }))
    }
}

fn likely_unit(number: Ticks) -> Option<Ticks> {
    let is_likely = |unit: &Ticks| number < EPOCH || PLAUSIBLE.contains(&(number * unit / SECOND));
    [SECOND, 1_000_000, 1000, 1].into_iter().find(is_likely)
}

/// As in `6,000`, and not in `0,250` or `6,5`.
fn may_group_thousands(number: &str) -> bool {
    number
        .split_once(',')
        .is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}

/// A decimal number, exact to nine places.
fn billionths(text: &str) -> Option<Ticks> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    match whole.parse::<u64>() {
        Ok(whole) if fraction.bytes().all(|digit| digit.is_ascii_digit()) => {
            let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
            Some(
                digits.fold(whole.into(), |all: Ticks, digit| 10 * all + Ticks::from(digit - b'0')),
            )
        }
        _ => {
            let number = text.parse::<f64>().ok().filter(|it| (0.0..1e20).contains(it))?;
            Some((number * 1e9).round() as Ticks)
        }
    }
}

/// A time with no offset is taken as UTC.
fn calendar(text: &str) -> Option<(Origin, Ticks)> {
    let text = text.strip_suffix(" UTC").unwrap_or(text).replace(" +", "+").replace(" -", "-");
    let local = || Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    match text.parse::<Timestamp>().ok().or_else(local) {
        Some(moment) => Some((Origin::Epoch, moment.as_nanosecond())),
        None => {
            let time = text.parse::<civil::Time>().ok().filter(|_| text.get(2..3) == Some(":"))?;
            Some((Origin::Midnight, time.duration_since(civil::Time::midnight()).as_nanos()))
        }
    }
}
