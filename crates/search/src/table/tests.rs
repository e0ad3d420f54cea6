use std::collections::BTreeSet;
use std::sync::OnceLock;

use loom::sync::atomic::AtomicU64;

use super::*;

const AMPLE: Means = Means { threads: 2, memory_left: &|| u64::MAX };

/// The key `number` of those that have `bits` bits, as `words` words.
fn key(number: u64, bits: u32, words: usize) -> Vec<u64> {
    let word = |index: u32| {
        let scattered = number.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(7 * index);
        scattered & u64::MAX.unbounded_shr(64 - bits.saturating_sub(64 * index).min(64))
    };
    (0..words as u32).map(word).collect()
}

/// Inserts, growing as needed, and returns the keys that were new.
fn insert(table: &mut Table, bits: u32, keys: &[u64]) -> Vec<Vec<u64>> {
    let mut new = Vec::new();
    loop {
        let mut inserter = Inserter::new(table);
        let stored = inserter.insert(table.words, keys, |_| true);
        new.extend(inserter.new.chunks(table.words).map(<[u64]>::to_vec));
        match stored {
            Ok(()) => return new,
            Err(Full) => table.grow(bits, AMPLE).unwrap(),
        }
    }
}

fn contents(table: &Table) -> Vec<Vec<u64>> {
    let mut keys: Vec<_> =
        table.sample(table.len()).chunks(table.words).map(<[u64]>::to_vec).collect();
    keys.sort();
    keys
}

#[test]
fn each_key_is_new_once_at_every_length() {
    for bits in [10u32, 36, 64, 70, 128, 300] {
        let words = bits.div_ceil(64) as usize;
        let mut table = Table::new(bits, words);
        let keys: Vec<_> = (0..30_000).flat_map(|n| key(n * n % 20_011, bits, words)).collect();
        let expected = Vec::from_iter(BTreeSet::from_iter(keys.chunks(words).map(<[u64]>::to_vec)));
        let mut new = insert(&mut table, bits, &keys);
        new.sort();
        assert_eq!(new, expected, "{bits} bits");
        assert_eq!(contents(&table), expected, "{bits} bits");
    }
}

#[test]
fn keys_stay_as_they_get_longer() {
    let mut table = Table::new(20, 1);
    let mut forms = Vec::new();
    let lengths = [20u32, 36, 50, 64, 69, 72, 100, 200];
    for (round, &bits) in lengths.iter().enumerate() {
        let words = bits.div_ceil(64) as usize;
        table.lengthen_keys(bits, words, AMPLE).unwrap();
        let of_round = |round: usize| {
            (1..300 << round.min(6)).flat_map(move |n| key(n, lengths[round], words))
        };
        let old: Vec<_> = (0..round).flat_map(of_round).collect();
        assert_eq!(insert(&mut table, bits, &old).len(), 0);
        forms.push(table.geometry.form);
        assert_ne!(insert(&mut table, bits, &of_round(round).collect::<Vec<_>>()).len(), 0);
        forms.push(table.geometry.form);
    }
    forms.dedup();
    use Form::{Indirect, Long, Short};
    assert_eq!(forms, [Short, Long, Short, Long, Indirect, Long, Indirect]);
}

#[test]
fn a_table_of_several_stripes_grows_as_far_as_memory_allows() {
    let mut table = Table::new(60, 1);
    let keys: Vec<_> = (0..400_000).flat_map(|n| key(n, 60, 1)).collect();
    insert(&mut table, 60, &keys);
    let (buckets, before) = (table.geometry.buckets, contents(&table));
    let bytes = table.geometry.bytes();
    assert_eq!(
        table.grow(60, Means { threads: 2, memory_left: &|| bytes }),
        Err(crate::Stop::Memory)
    );
    table.grow(60, Means { threads: 2, memory_left: &|| bytes * 3 / 2 }).unwrap();
    assert_eq!(table.geometry.buckets, buckets / 8 * 11);
    table.grow(60, AMPLE).unwrap();
    assert_eq!(contents(&table), before);
    assert_eq!(insert(&mut table, 60, &keys).len(), 0);
}

/// Words that the model checker watches. Each is made when first used, and before any thread starts.
struct Watched(Vec<OnceLock<AtomicU64>>);

impl Watched {
    fn word(&self, index: usize) -> &AtomicU64 {
        self.0[index].get_or_init(|| AtomicU64::new(0))
    }
}

impl Words for Watched {
    fn zeroed(len: usize) -> Option<Self> {
        Some(Self((0..len).map(|_| OnceLock::new()).collect()))
    }

    fn load(&self, index: usize, order: Ordering) -> u64 {
        self.word(index).load(order)
    }

    fn store(&self, index: usize, value: u64) {
        self.word(index).store(value, Ordering::Relaxed);
    }

    fn exchange(&self, index: usize, old: u64, new: u64) -> bool {
        self.word(index).compare_exchange(old, new, Ordering::Release, Ordering::Relaxed).is_ok()
    }
}

/// Two threads insert keys with one home, whose bucket has `free` places left, in every interleaving.
fn race(bits: u32, free: u32, first: &'static [usize], second: &'static [usize]) {
    let words = bits.div_ceil(64) as usize;
    let geometry = Geometry::new(FEWEST_BUCKETS, bits);
    let at_home =
        (0..).map(|n| key(n, bits, words)).filter(|key| geometry.probe_for(key, 0).bucket == 0);
    let keys: Vec<_> = at_home.take(20).collect();
    loom::model(move || {
        let table = std::sync::Arc::new(Table::<Watched>::new(bits, words));
        (0..2 * LINE).for_each(|word| table.buckets.store(word, 0));
        let insert = move |table: &Table<Watched>, keys: Vec<u64>| {
            let mut inserter = Inserter::new(table);
            inserter.insert(words, &keys, |_| true).unwrap();
            inserter.new.chunks(words).map(<[u64]>::to_vec).collect::<Vec<_>>()
        };
        if geometry.form == Form::Indirect {
            (0..32).for_each(|index| table.array.write(words, index, &vec![0; words]));
        }
        insert(&table, keys[4..][..(geometry.form.places() - free) as usize].concat());
        let pick =
            |numbers: &[usize]| numbers.iter().flat_map(|&n| keys[n].clone()).collect::<Vec<_>>();
        let (shared, others) = (table.clone(), pick(second));
        let other = loom::thread::spawn(move || insert(&shared, others));
        let mut new = insert(&table, pick(first));
        new.extend(other.join().unwrap());
        new.sort();
        let expected = BTreeSet::from_iter(first.iter().chain(second).map(|&n| keys[n].clone()));
        assert_eq!(new, Vec::from_iter(expected));
        assert_eq!(insert(&table, new.concat()).len(), 0);
    });
}

#[test]
fn a_key_that_two_threads_insert_is_new_to_one() {
    for bits in [30, 60, 128] {
        race(bits, 7, &[0], &[0]);
    }
}

#[test]
fn threads_that_race_for_the_last_place_lose_no_key() {
    for bits in [30, 60, 128] {
        race(bits, 1, &[0, 1], &[1]);
    }
}
