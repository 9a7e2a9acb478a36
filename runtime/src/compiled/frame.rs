//! One call of compiled code, and the requests that it makes.

use std::ffi::c_void;
use std::slice;
use std::time::Instant;

use super::{Action, Program, Site, copy, parallel};
use crate::threads::lock;
use crate::{ElementType, Error, Host, Result, Tensor, TensorMut, TensorRef, TensorType, Threads};

/// The entry point of compiled code, which takes a frame.
pub type Entry = unsafe extern "C" fn(*mut c_void) -> i32;

/// The words at the start of a frame, in order.
#[derive(Clone, Copy, Debug)]
pub enum FrameWord {
    /// The table of buffers.
    Buffers,
    /// The sizes of the inputs' dynamic dimensions.
    Sizes,
    /// The arena.
    Arena,
    /// The calling thread's scratch memory.
    Scratch,
    /// `fn(frame, site: i64, words) -> i32`
    Request,
    /// `fn(frame, kernel, words, extent, granule, extent, granule, block, cycles)`, the last six being `i64`.
    Parallel,
}

#[repr(C)]
pub(super) struct Frame<'a> {
    buffers: *const *mut u8,
    sizes: *const usize,
    arena: *mut u8,
    pub scratch: *mut u8,
    request: unsafe extern "C" fn(&mut Frame<'_>, usize, *mut usize) -> i32,
    parallel: parallel::Dispatch,

    pub program: &'a Program,
    pub threads: &'a Threads,
    host: &'a dyn Host,
    outputs: Vec<Option<Tensor>>,
    reserved: Vec<Tensor>,
    last_tick: Option<Instant>,
    error: Option<Error>,
}

pub(super) fn locate(error: Error, site: &Site) -> Error {
    match &site.location {
        Some(location) => error.at(location),
        None => error,
    }
}

/// Runs a program on inputs that fit it, with `memory` for the arena and the scratch of each thread.
pub(super) fn run(
    program: &Program,
    inputs: &[TensorRef<'_>],
    memory: &mut [u8],
    threads: &Threads,
    host: &dyn Host,
) -> Result<Vec<Tensor>> {
    let plan = &program.plan;
    let mut buffers = Vec::with_capacity(inputs.len() + plan.outputs.len() + plan.constants.len());
    buffers.extend(inputs.iter().map(|input| input.bytes().as_ptr().cast_mut()));
    let mut outputs = Vec::with_capacity(plan.outputs.len());
    for output in &plan.outputs {
        let shape: Option<Vec<usize>> = output.shape.iter().copied().collect();
        // SAFETY: the code writes all of each output, and on failure they are dropped unread.
        let allocate = |shape| unsafe { Tensor::uninitialized(TensorType::new(output.element, shape)) };
        let mut tensor = shape.map(allocate).transpose()?;
        buffers
            .push(tensor.as_mut().map(Tensor::bytes_mut).transpose()?.map_or(std::ptr::null_mut(), <[u8]>::as_mut_ptr));
        outputs.push(tensor);
    }
    buffers.extend(plan.constants.iter().map(|constant| constant.bytes().as_ptr().cast_mut()));
    let sizes = inputs.iter().zip(&plan.inputs).flat_map(|(input, wanted)| input.shape().iter().zip(&wanted.shape));
    let sizes: Vec<usize> = sizes.filter(|(_, wanted)| wanted.is_none()).map(|(&size, _)| size).collect();

    let (arena, scratch) = memory.split_at_mut(plan.arena_bytes);
    let mut frame = Frame {
        buffers: buffers.as_ptr(),
        sizes: sizes.as_ptr(),
        arena: arena.as_mut_ptr(),
        scratch: scratch.as_mut_ptr(),
        request,
        parallel: parallel::dispatch,
        program,
        threads,
        host,
        outputs,
        reserved: vec![],
        last_tick: (!lock(&program.profile).is_empty()).then(Instant::now),
        error: None,
    };
    // SAFETY: the frame holds what the plan says, and `Program::new` was promised the code for that plan.
    unsafe { (program.entry)((&raw mut frame).cast()) };
    frame.error.map_or_else(|| Ok(frame.outputs.into_iter().flatten().collect()), Err)
}

/// # Safety
/// `words` must describe the site's tensors, of which no output overlaps another tensor.
unsafe extern "C" fn request(frame: &mut Frame<'_>, site: usize, words: *mut usize) -> i32 {
    // SAFETY: passed on from the caller.
    let outcome = Error::catch(|| unsafe { frame.serve(site, words) });
    frame.error = outcome.err().map(|error| locate(error, &frame.program.plan.sites[site]));
    frame.error.is_some().into()
}

/// The address, shape and size in bytes of the tensor at `words`, which moves past it.
///
/// # Safety
/// `words` must point at an address and `rank` sizes.
unsafe fn next<'w>(words: &mut *mut usize, element: ElementType, rank: usize) -> (*mut u8, &'w [usize], usize) {
    // SAFETY: passed on from the caller.
    let (address, shape) = unsafe { (**words as *mut u8, slice::from_raw_parts(words.add(1), rank)) };
    *words = words.wrapping_add(1 + rank);
    let bytes = shape.iter().fold(element.bytes(), |bytes, &size| bytes.saturating_mul(size));
    // An empty tensor may have any address, but a slice may not.
    (if bytes == 0 { std::ptr::without_provenance_mut(crate::ALIGNMENT) } else { address }, shape, bytes)
}

impl Frame<'_> {
    /// # Safety
    /// As for [`request`].
    unsafe fn serve(&mut self, number: usize, mut words: *mut usize) -> Result<()> {
        let site = &self.program.plan.sites[number];
        if let (Action::Reserve, &[(element, rank)]) = (&site.action, &site.outputs[..]) {
            // SAFETY: the words are an address, which is ours to change, and the sizes.
            let (address, shape) = unsafe { (&mut *words, slice::from_raw_parts(words.add(1), rank)) };
            return self.reserve(address, TensorType::new(element, shape));
        }
        // SAFETY: each address is that of as many bytes as its shape needs, and only outputs are written.
        let (inputs, mut outputs) = unsafe {
            let inputs = site.inputs.iter().map(|&(element, rank)| {
                let (address, shape, bytes) = next(&mut words, element, rank);
                TensorRef::new(element, shape, slice::from_raw_parts(address, bytes))
            });
            let inputs = inputs.collect::<Result<Vec<_>>>()?;
            let outputs = site.outputs.iter().map(|&(element, rank)| {
                let (address, shape, bytes) = next(&mut words, element, rank);
                TensorMut::new(element, shape, slice::from_raw_parts_mut(address, bytes))
            });
            (inputs, outputs.collect::<Result<Vec<_>>>()?)
        };
        match (&site.action, &self.program.kernels[number]) {
            (_, Some(kernel)) => kernel(self.threads, &inputs, &mut outputs)?,
            (Action::Kernel(call), None) => self.host.custom_call(call, &inputs, &mut outputs)?,
            (Action::Copy(hole), _) => copy::copy(inputs[0], &mut outputs[0], hole.as_ref(), self.threads),
            (Action::Output(at), _) => self.outputs[*at] = Some(inputs[0].to_tensor()?),
            (Action::Fail(message), _) => return Err(Error::invalid(message)),
            (Action::Tick(row), _) => self.tick(*row),
            (Action::Reserve, _) => {}
        }
        Ok(())
    }

    fn reserve(&mut self, address: &mut usize, ty: TensorType) -> Result<()> {
        let held = self.reserved.iter().position(|memory| memory.bytes().as_ptr().addr() == *address);
        let bytes = ty.byte_size()?;
        if held.is_some_and(|at| self.reserved[at].bytes().len() >= bytes) {
            return Ok(());
        }
        drop(held.map(|at| self.reserved.swap_remove(at)));
        let mut memory = Tensor::zeros(ty)?;
        *address = memory.bytes_mut()?.as_mut_ptr().expose_provenance();
        self.reserved.push(memory);
        Ok(())
    }

    fn tick(&mut self, row: usize) {
        let row = &mut lock(&self.program.profile)[row];
        row.calls += 1;
        row.time += self.last_tick.map(|last| last.elapsed()).unwrap_or_default();
        self.last_tick = Some(Instant::now());
    }
}
