//! Runs programs, one block of particles at a time.

use super::code::{Code, STRIP};
use super::execute::Run;
use super::masked::{INDEX_SLACK, Scanner};
use super::simd::Frame;
use super::words::prefetch;
use crate::{Program, Words};

/// The columns of some particles. Column `n` starts at `n` times the program's stride.
#[derive(Debug)]
pub struct Block<'a> {
    /// What [`Column::State`](crate::Column::State) reads and stores write. Words past `len` in a
    /// column may be overwritten, up to the end of their line.
    pub state: &'a mut [u32],
    /// What [`Column::Input`](crate::Column::Input) reads.
    pub inputs: &'a [u32],
    /// How many particles.
    pub len: usize,
    /// The state and length of the next block. They are fetched into the cache a few columns at a time
    /// while this one computes, which only pays where the columns are short.
    pub next: (&'a [u32], usize),
}

impl<'a> Block<'a> {
    /// A block without inputs.
    pub fn new(state: &'a mut [u32], len: usize) -> Self {
        Self { state, inputs: &[], len, next: (&[], 0) }
    }
}

/// The words that [`Machine::hoist`] gave.
#[derive(Clone, Copy, Debug)]
pub enum Uniforms<'a> {
    /// Every particle belongs to the instance with these words.
    Shared(&'a [u32]),
    /// Particles of many instances share the block. It costs more for each particle, but far less than a
    /// run for each of many tiny blocks.
    Mixed {
        /// The words of all instances.
        table: &'a [u32],
        /// For each particle, where its instance's words start. Only the first `len` count, but it must
        /// be a whole column long.
        rows: &'a [u32],
    },
}

/// An address in memory that the machine only uses while it has that memory borrowed.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
struct Address(*mut u32);

// SAFETY: addresses are set afresh at the start of every run.
unsafe impl Send for Address {}

/// One thread's scratch memory. It allocates only when a program needs more than any before it.
#[derive(Debug, Default)]
pub struct Machine {
    registers: Words,
    slots: Vec<Address>,
    scalars: Vec<u32>,
    indices: Vec<u32>,
    hoisting: Words,
}

impl Machine {
    /// Makes room for `program` now, so that running it allocates nothing.
    pub fn reserve(&mut self, program: &Program) {
        for code in [&program.hoist, &program.shared, &program.mixed] {
            self.reserve_code(code, program);
        }
        self.hoisting.ensure((program.hoisted_len() + program.uniforms.len()) * program.stride);
    }

    #[inline]
    fn reserve_code(&mut self, code: &Code, program: &Program) {
        fn ensure<T: Clone>(list: &mut Vec<T>, len: usize, filler: T) {
            if list.len() < len {
                list.resize(len, filler);
            }
        }
        self.registers.ensure(code.registers * program.register_stride());
        let slots = code.state_columns + code.input_columns + code.registers;
        ensure(&mut self.slots, slots, Address(std::ptr::null_mut()));
        ensure(&mut self.scalars, code.constants.len() + program.hoisted_len(), 0);
        ensure(&mut self.indices, code.depth * (program.register_stride() + INDEX_SLACK), 0);
    }

    /// Computes what the program hoisted out of its particle loop, for each of `instances`.
    ///
    /// `uniform(instance, slot)` supplies the uniforms, and `put(instance, index, word)` receives the
    /// [`Program::hoisted_len`] results.
    pub fn hoist(
        &mut self,
        program: &Program,
        instances: &[u32],
        uniform: impl Fn(u32, usize) -> u32,
        mut put: impl FnMut(u32, usize, u32),
    ) {
        let stride = program.stride;
        let mut columns = std::mem::take(&mut self.hoisting);
        columns.ensure((program.hoisted_len() + program.uniforms.len()) * stride);
        let (state, inputs) = columns.split_at_mut(program.hoisted_len() * stride);
        // Short blocks keep the many columns in the cache.
        for instances in instances.chunks(stride.min(32)) {
            for (column, &slot) in inputs.chunks_exact_mut(stride).zip(&program.uniforms) {
                column.iter_mut().zip(instances).for_each(|(word, &instance)| *word = uniform(instance, slot));
            }
            let block = Block { inputs, ..Block::new(state, instances.len()) };
            self.bind(program, &program.hoist).execute(&[], &[], block, &mut []);
            for (index, column) in state.chunks_exact(stride).enumerate() {
                column.iter().zip(instances).for_each(|(&word, &instance)| put(instance, index, word));
            }
        }
        self.hoisting = columns;
    }

    /// Runs the program over a block. [`append`](crate::append) adds its rows to `lists`.
    ///
    /// # Panics
    /// If the block, the uniforms or the lists are too short for the program.
    pub fn run(&mut self, program: &Program, uniforms: Uniforms, block: Block, lists: &mut [Vec<u32>]) {
        match uniforms {
            Uniforms::Shared(words) => self.session(program).run(words, block, lists),
            Uniforms::Mixed { table, rows } => {
                let last_row = rows[..block.len].iter().copied().max().unwrap_or(0);
                assert!(last_row as usize + program.hoisted_len() <= table.len(), "a row is outside the table");
                self.bind(program, &program.mixed).execute(table, &rows[..program.stride], block, lists);
            }
        }
    }

    /// Sets up once for running a program over many blocks that each belong to one instance.
    pub fn session<'a>(&'a mut self, program: &'a Program) -> Session<'a> {
        self.bind(program, &program.shared)
    }

    fn bind<'a>(&'a mut self, program: &'a Program, code: &'a Code) -> Session<'a> {
        self.reserve_code(code, program);
        self.scalars[..code.constants.len()].copy_from_slice(&code.constants);
        let registers = self.registers[..code.registers * program.register_stride()].as_mut_ptr();
        let slots = &mut self.slots[code.state_columns + code.input_columns..][..code.registers];
        point_at(slots, registers, program.register_stride());
        Session { machine: self, program, code, registers, scanner: Scanner::new(program.isa) }
    }
}

#[inline(always)]
fn point_at(slots: &mut [Address], first: *const u32, stride: usize) {
    for (column, slot) in slots.iter_mut().enumerate() {
        *slot = Address(first.wrapping_add(column * stride).cast_mut());
    }
}

/// A machine that is set up for one program.
pub struct Session<'a> {
    machine: &'a mut Machine,
    program: &'a Program,
    code: &'a Code,
    registers: *mut u32,
    scanner: Scanner,
}

impl Session<'_> {
    /// [`Machine::run`] with [`Uniforms::Shared`].
    #[inline]
    pub fn run(&mut self, hoisted: &[u32], block: Block, lists: &mut [Vec<u32>]) {
        let len = self.program.hoisted_len();
        self.machine.scalars[self.code.constants.len()..][..len].copy_from_slice(&hoisted[..len]);
        self.execute(&[], &[], block, lists);
    }

    /// `rows` is the last input column of mixed code, and otherwise empty.
    #[inline]
    fn execute(&mut self, table: &[u32], rows: &[u32], block: Block, lists: &mut [Vec<u32>]) {
        let Self { ref mut machine, program, code, registers, scanner } = *self;
        let (stride, register_stride) = (program.stride, program.register_stride());
        assert!(block.len <= stride, "the block is longer than its columns");
        let state = block.state[..code.state_columns * stride].as_mut_ptr();
        // The compiler never makes an input the result of an instruction.
        let inputs = block.inputs[..code.input_columns * stride - rows.len()].as_ptr();
        let slot_zero = registers.wrapping_sub((code.state_columns + code.input_columns) * register_stride);

        let per_instruction = code.state_columns.div_ceil(code.instructions.len().max(1));
        let mut upcoming = 0..if block.next.1 > 0 { code.state_columns } else { 0 };
        for first in (0..block.len).step_by(STRIP) {
            let slots = machine.slots[..code.state_columns + code.input_columns].split_at_mut(code.state_columns);
            point_at(slots.0, state.wrapping_add(first), stride);
            point_at(slots.1, inputs.wrapping_add(first), stride);
            if let Some(last) = slots.1.last_mut().filter(|_| !rows.is_empty()) {
                *last = Address(rows[first..].as_ptr().cast_mut());
            }
            let frame = Frame { slots: machine.slots.as_mut_ptr().cast(), scalars: machine.scalars.as_ptr() };
            let mut run = Run {
                isa: program.isa,
                frame,
                operands: &code.operands,
                scanner,
                register_stride,
                slot_zero,
                first,
                table,
                lists,
            };
            let len = STRIP.min(block.len - first);
            for instruction in code.instructions.chunks(1) {
                for column in upcoming.by_ref().take(per_instruction) {
                    prefetch(block.next.0, column * stride, block.next.1);
                }
                // SAFETY: every slot now points at room for the strip, rounded up to a line. The scalars and
                // indices have the room that the code needs, every row lies in the table, and the code was
                // compiled for an instruction set that the processor has.
                unsafe { run.instructions(instruction, len, machine.indices.as_mut_ptr()) };
            }
        }
    }
}
