//! Random programs that keep the promises of the IR, with every kind of slot that a layout can have.

use fastrand::Rng;
use veristate_ir::*;
use veristate_model::checked::{ObjectId, Operator, Value, VertexId};
use veristate_model::run::{Fact, Violation};

const REGISTERS: u32 = 3;
/// Ends of ranges. Arithmetic is done on values cut down to a million, so that it cannot overflow.
const RANGES: [(Value, Value); 7] =
    [(0, 1), (0, 5), (-3, 3), (7, 7), (0, 1000), (-1 << 40, 1 << 40), (Value::MIN, Value::MAX)];

pub struct Generator {
    rng: Rng,
    pub program: Program,
    arrays: Vec<Run>,
    /// How many more statements that choose or call may be made, each of which multiplies the work.
    costly: u32,
}

impl Generator {
    /// Its last procedure has about `statements` statements.
    pub fn new(seed: u64, statements: usize) -> Self {
        let mut this = Self {
            rng: Rng::with_seed(seed),
            program: Program::default(),
            arrays: Vec::new(),
            costly: 0,
        };
        for _ in 0..this.rng.usize(2..7) {
            let (length, range) = (this.pick(&[1, 1, 1, 3, 30, 90]), this.pick(&RANGES));
            let storage = this.pick(&[Storage::Stored, Storage::Stored, Storage::Transient]);
            let run = this.add_slots(length, range, storage);
            this.arrays.push(run);
        }
        for _ in 0..2 {
            let (capacity, high) = (this.pick(&[1, 4, 8, 30]), this.pick(&[1, 6, 255]));
            let first = this.add_slots(capacity, (0, high), Storage::Stored).first;
            this.program.queues.push(Queue { first, capacity });
        }
        for vertex in 0..3 {
            this.program.marks.push(Mark::Fact(Fact::Entered(VertexId(vertex))));
        }
        for size in [2, 6, 12, statements] {
            this.add_rule(size);
        }
        let (start, never) = (RuleId(0), Expr::from(false));
        let (finished, suspended, scheduler) = (never.clone(), never, Vec::new());
        let object = ObjectCode {
            name: "only".into(),
            start,
            scheduler,
            care: None,
            held: Vec::new(),
            finished,
            suspended,
            pool: None,
            completions: None,
        };
        this.program.objects.push(object);
        this
    }

    /// Values for the slots, as they can be when a step begins.
    pub fn state(&mut self) -> Slots {
        let value = |slot: &Slot| match slot.storage {
            Storage::Stored => self.rng.i64(slot.low..=slot.high),
            _ => slot.low,
        };
        let mut slots: Slots = self.program.slots.values().map(value).collect();
        for queue in self.program.queues.values() {
            let taken = self.rng.usize(..=queue.capacity as usize);
            for (position, entry) in slots[queue.range()].iter_mut().enumerate() {
                *entry = if position < taken { (*entry).max(1) } else { 0 };
            }
        }
        slots
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.rng.usize(..from.len())]
    }

    fn add_slots(&mut self, length: u32, (low, high): (Value, Value), storage: Storage) -> Run {
        let owner = self.rng.bool().then_some(ObjectId(0));
        let first = self.program.slots.next_id();
        for _ in 0..length {
            let (name, role) = (String::new(), Role::Control);
            self.program.slots.push(Slot { name, owner, role, storage, low, high, initial: low });
        }
        Run { first, length }
    }

    fn add_rule(&mut self, statements: usize) {
        self.costly = 3;
        let start =
            |register| Stmt::Assign(Register(register).into(), Expr::Constant(register.into()));
        let mut body: Block = (0..REGISTERS).map(start).collect();
        body.extend(self.block(statements, 0));
        let procedure = self.program.procedures.push(Procedure {
            name: String::new(),
            registers: REGISTERS + 4,
            body,
        });
        self.program.rules.push(Rule { object: ObjectId(0), kind: RuleKind::Pool, procedure });
    }

    fn block(&mut self, mut statements: usize, depth: u32) -> Block {
        let mut block = Vec::new();
        while statements > 0 {
            let size = if depth < 4 { self.rng.usize(1..=statements) } else { 1 };
            statements -= size;
            if size > 2 {
                self.compound(size - 1, depth, &mut block);
            } else {
                block.push(self.simple(depth));
            }
        }
        block
    }

    fn compound(&mut self, size: usize, depth: u32, into: &mut Block) {
        match self.rng.u8(..5) {
            0 | 1 => into.push(Stmt::If(
                self.truth(2),
                self.block(size / 2, depth + 1),
                self.block(size / 2, depth + 1),
            )),
            2 | 3 => {
                let count = self.rng.usize(1..=size.min(12));
                let mut case = |n: Value| {
                    (3 * n - 3, 3 * n - self.rng.i64(1..=3), self.block(size / count, depth + 1))
                };
                let cases = (0..count as Value).map(&mut case).collect();
                let selector = Expr::binary(Operator::Remainder, self.small(2), 3 * count as Value);
                into.push(Stmt::Switch(selector, cases, self.block(1, depth + 1)));
            }
            _ => {
                let counter = Register(REGISTERS + depth);
                let (outer, costly) = (std::mem::take(&mut self.costly), u32::from(size < 6));
                self.costly = outer.min(costly);
                let mut body = self.block(size, depth + 1);
                self.costly = outer.saturating_sub(2 * costly);
                body.push(Stmt::Assign(counter.into(), Expr::plus(counter, 1)));
                into.push(Stmt::Assign(counter.into(), 0.into()));
                into.push(Stmt::While(Expr::binary(Operator::Less, counter, 2), body));
            }
        }
    }

    fn simple(&mut self, depth: u32) -> Stmt {
        let register = Register(self.rng.u32(..REGISTERS));
        let id = QueueId(self.rng.u32(..2));
        let queue = Run::of_queue(&self.program, id);
        let last = SlotId(queue.first.0 + queue.length - 1);
        match self.rng.u8(..14) {
            0 | 1 if self.costly > 0 => {
                self.costly -= 1;
                match self.program.procedures.len() as u32 {
                    callable @ 1.. if self.rng.bool() => {
                        Stmt::Call(ProcedureId(self.rng.u32(..callable)))
                    }
                    _ => Stmt::Choose(register, self.between(1, 3)),
                }
            }
            2 => Stmt::Require(Expr::any([self.truth(1), self.truth(1), self.truth(1)])),
            3 if depth > 0 => {
                let failure = Stmt::Fail(Violation::StuckChoice(VertexId(self.rng.u32(..2))));
                [Stmt::Return, Stmt::Return, Stmt::Pause, failure][self.rng.usize(..4)].clone()
            }
            4 => Stmt::Mark(MarkId(self.rng.u32(..3)), vec![self.small(1); self.rng.usize(..3)]),
            5 | 6 => {
                let push = Stmt::Push(id, self.between(1, self.program.slots[last].high));
                Stmt::If(Expr::equal(last, 0), vec![push], Vec::new())
            }
            7 => Stmt::Remove(id, self.between(0, Value::from(queue.length) - 1)),
            8 => Stmt::Assign(register.into(), self.small(2)),
            _ => {
                let run = self.arrays[self.rng.usize(..self.arrays.len())];
                let Slot { low, high, .. } = self.program.slots[run.first];
                let value = if self.rng.u8(..4) == 0 {
                    Expr::Read(self.place(run))
                } else {
                    self.between(low, high)
                };
                Stmt::Assign(self.place(run), value)
            }
        }
    }

    fn place(&mut self, run: Run) -> Place {
        let skipped = self.rng.u32(..run.length);
        let (first, length) = (SlotId(run.first.0 + skipped), run.length - skipped);
        match self.rng.u8(..3) {
            0 => Place::Element {
                first,
                length,
                offset: Box::new(self.between(0, Value::from(length) - 1)),
            },
            _ => Place::Slot(first),
        }
    }

    fn between(&mut self, low: Value, high: Value) -> Expr {
        let modulus = high.saturating_sub(low).min(1000) + 2;
        let value = Expr::binary(Operator::Remainder, self.small(1), modulus);
        Expr::binary(Operator::Min, Expr::binary(Operator::Max, value, low), high)
    }

    fn small(&mut self, depth: u32) -> Expr {
        use Operator::*;
        let value = match self.rng.u8(if depth == 0 { 0..5 } else { 0..10 }) {
            0 => return self.rng.i64(-4..20).into(),
            1 => return Register(self.rng.u32(..REGISTERS)).into(),
            2 | 3 => SlotId(self.rng.u32(..self.program.slots.len() as u32)).into(),
            4 => {
                let run = self.arrays[self.rng.usize(..self.arrays.len())];
                Expr::Read(self.place(run))
            }
            5 => return self.truth(depth - 1),
            6 => {
                return Expr::select(
                    self.truth(depth - 1),
                    self.small(depth - 1),
                    self.small(depth - 1),
                );
            }
            7 => {
                let divisor = Expr::binary(Max, self.small(depth - 1), 1);
                Expr::binary(self.pick(&[Divide, Remainder]), self.small(depth - 1), divisor)
            }
            _ => Expr::binary(
                self.pick(&[Add, Subtract, Multiply]),
                self.small(depth - 1),
                self.small(depth - 1),
            ),
        };
        Expr::binary(Remainder, value, 1_000_003)
    }

    fn truth(&mut self, depth: u32) -> Expr {
        use Operator::*;
        match self.rng.u8(if depth == 0 { 3..4 } else { 0..6 }) {
            0 => Expr::negate(self.truth(depth - 1)),
            1 => Expr::all([self.truth(depth - 1), self.truth(depth - 1)]),
            2 => Expr::any([self.truth(depth - 1), self.truth(depth - 1)]),
            _ => {
                let operator =
                    self.pick(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
                Expr::binary(operator, self.small(0), self.small(0))
            }
        }
    }
}
