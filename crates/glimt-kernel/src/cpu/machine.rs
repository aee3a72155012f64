//! Runs programs, one block of particles at a time.

use super::code::{Code, Exports, Instruction, Masked, Slot};
use super::masked::{self, INDEX_SLACK, MAX_BLOCK, Scanner};
use super::simd::Frame;
use crate::{Program, Words};

/// The columns of some particles. Column `n` starts at `n` times the program's stride.
#[derive(Debug)]
pub struct Block<'a> {
    /// What [`Column::State`](crate::Column::State) reads and stores write. Words past `len` in a
    /// column may be overwritten, up to the end of their line.
    pub state: &'a mut [u32],
    /// What [`Column::Input`](crate::Column::Input) reads.
    pub inputs: &'a [u32],
    /// How many particles, at most 2,048.
    pub len: usize,
}

impl<'a> Block<'a> {
    /// A block without inputs.
    pub fn new(state: &'a mut [u32], len: usize) -> Self {
        Self { state, inputs: &[], len }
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
        self.registers.ensure(code.registers * program.stride);
        let slots = code.state_columns + code.input_columns + code.registers;
        ensure(&mut self.slots, slots, Address(std::ptr::null_mut()));
        ensure(&mut self.scalars, code.constants.len() + program.hoisted_len(), 0);
        ensure(&mut self.indices, code.depth * (program.stride + INDEX_SLACK), 0);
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
            let block = Block { state, inputs, len: instances.len() };
            self.execute(program, &program.hoist, Uniforms::Shared(&[]), block, &mut []);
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
            Uniforms::Shared(words) => {
                let words = Uniforms::Shared(&words[..program.hoisted_len()]);
                self.execute(program, &program.shared, words, block, lists);
            }
            Uniforms::Mixed { .. } => self.execute(program, &program.mixed, uniforms, block, lists),
        }
    }

    fn execute(&mut self, program: &Program, code: &Code, uniforms: Uniforms, block: Block, lists: &mut [Vec<u32>]) {
        let stride = program.stride;
        assert!(block.len <= stride.min(MAX_BLOCK), "the block is longer than its columns");
        self.reserve_code(code, program);
        let (constants, hoisted) = self.scalars.split_at_mut(code.constants.len());
        constants.copy_from_slice(&code.constants);
        let (table, rows) = match uniforms {
            Uniforms::Shared(words) => {
                hoisted[..words.len()].copy_from_slice(words);
                (&[][..], &[][..])
            }
            Uniforms::Mixed { table, rows } => (table, &rows[..stride]),
        };

        let state = &mut block.state[..code.state_columns * stride];
        let inputs = &block.inputs[..code.input_columns * stride - rows.len()];
        let registers = self.registers[..code.registers * stride].as_mut_ptr();
        let slot_zero = registers.wrapping_sub((code.state_columns + code.input_columns) * stride);
        let mut slots = self.slots.iter_mut();
        // The compiler never makes an input the result of an instruction.
        for (start, columns) in [
            (state.as_mut_ptr(), code.state_columns),
            (inputs.as_ptr().cast_mut(), code.input_columns - usize::from(!rows.is_empty())),
            (rows.as_ptr().cast_mut(), usize::from(!rows.is_empty())),
            (registers, code.registers),
        ] {
            for (column, slot) in (0..columns).zip(&mut slots) {
                *slot = Address(start.wrapping_add(column * stride));
            }
        }

        let frame = Frame { slots: self.slots.as_mut_ptr().cast(), scalars: self.scalars.as_ptr() };
        let mut run = Run {
            frame,
            operands: &code.operands,
            scanner: Scanner::new(program.isa),
            stride,
            slot_zero,
            table,
            lists,
        };
        // SAFETY: every slot now points at a column of `stride` words, which is a whole number of
        // vectors. The scalars and indices have the room that the code needs, and the code was compiled
        // for an instruction set that the processor has.
        unsafe { run.instructions(&code.instructions, block.len, self.indices.as_mut_ptr()) };
    }
}

struct Run<'a> {
    frame: Frame,
    operands: &'a [u32],
    scanner: Scanner,
    stride: usize,
    /// Where slot 0 would be if it were a register.
    slot_zero: *mut u32,
    table: &'a [u32],
    lists: &'a mut [Vec<u32>],
}

/// Every method relies on what [`Machine::execute`] has set up.
impl Run<'_> {
    #[inline(always)]
    unsafe fn column(&self, slot: Slot) -> *mut u32 {
        // SAFETY: the table has an entry for every slot of the code.
        unsafe { *self.frame.slots.add(slot as usize) }
    }

    unsafe fn instructions(&mut self, instructions: &[Instruction], len: usize, indices: *mut u32) {
        for instruction in instructions {
            // SAFETY: see `execute`.
            unsafe {
                match *instruction {
                    Instruction::Call { run, operands } => run(&self.frame, self.operands.as_ptr().add(operands), len),
                    Instruction::Masked(ref region) => self.masked(region, len, indices),
                    Instruction::Fetch { rows, index, to } => {
                        let (rows, to, table) = (self.column(rows), self.column(to), &self.table[index as usize..]);
                        for lane in 0..len {
                            *to.add(lane) = table[*rows.add(lane) as usize];
                        }
                        // Stale bits in the rest of the vector could be subnormal, and so slow.
                        for lane in len..len.next_multiple_of(self.scanner.lanes) {
                            *to.add(lane) = *to;
                        }
                    }
                }
            }
        }
    }

    /// Packs the masked particles together if they are few, and otherwise runs over the whole block.
    /// The results are the same.
    unsafe fn masked(&mut self, region: &Masked, len: usize, indices: *mut u32) {
        // SAFETY: see `execute`. Each depth has its own stretch of `indices`.
        unsafe {
            let mask = self.column(region.mask);
            let deeper = indices.add(self.stride + INDEX_SLACK);
            let limit = match region.exports {
                Exports::Merge(_) => len * 2 / self.scanner.lanes,
                Exports::Append { .. } => len,
            };
            let count = (self.scanner.scan)(mask, len, limit, indices);
            if count == 0 {
                return;
            }
            if let (Exports::Merge(merges), true) = (&region.exports, count > limit) {
                for &(outer, inner) in &region.imports {
                    *self.frame.slots.add(inner as usize) = self.column(outer);
                }
                self.instructions(&region.body, len, deeper);
                for &(_, inner) in &region.imports {
                    *self.frame.slots.add(inner as usize) = self.slot_zero.wrapping_add(inner as usize * self.stride);
                }
                for &(inner, outer) in merges {
                    (self.scanner.blend)(mask, self.column(inner), self.column(outer), len);
                }
                return;
            }

            // The padding repeats the last particle, so it computes and writes back the same values.
            let packed = std::slice::from_raw_parts(indices, count.next_multiple_of(self.scanner.lanes));
            for &(outer, inner) in &region.imports {
                masked::gather(packed, self.column(outer), self.column(inner));
            }
            self.instructions(&region.body, packed.len(), deeper);
            match &region.exports {
                Exports::Merge(merges) => {
                    for &(inner, outer) in merges {
                        masked::scatter(&packed[..count.next_multiple_of(4)], self.column(inner), self.column(outer));
                    }
                }
                Exports::Append { list, row } => self.append(*list, row, &packed[..count]),
            }
        }
    }

    unsafe fn append(&mut self, list: usize, row: &[Slot], indices: &[u32]) {
        let (list, width) = (&mut self.lists[list], 1 + row.len());
        let start = list.len();
        list.resize(start + indices.len() * width, 0);
        for ((words, &index), lane) in list[start..].chunks_exact_mut(width).zip(indices).zip(0..) {
            words[0] = index;
            for (word, &slot) in words[1..].iter_mut().zip(row) {
                // SAFETY: see `execute`.
                *word = unsafe { *(*self.frame.slots.add(slot as usize)).add(lane) };
            }
        }
    }
}
