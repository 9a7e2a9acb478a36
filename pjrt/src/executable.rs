//! Compiling, saving and calling programs. A loaded executable and its executable are handles to one [`Program`].

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hlo::{Argument, Artifact, CompileOptions, Error, Result, Tensor};
use itertools::Itertools;
use prost::Message;

use crate::buffer::Buffer;
use crate::callback::Callbacks;
use crate::client::{Client, Device, MEMORY_KINDS};
use crate::description::{Description, Port};
use crate::engine::Engine;
use crate::error::READY;
use crate::handle::{Strings, get, give, list, parts, take};
use crate::proto::{self, Assignment};
use crate::reading::with_module;
use crate::sys::*;
use crate::{host, layout, tiles};

/// Threads that deadlock are found out at once, so one that waits for another only meets a slow one.
const PATIENCE: Duration = Duration::from_secs(365 * 24 * 3600);

pub struct Program {
    description: Description,
    engine: Engine,
    callbacks: Callbacks,
    placement: Placement,
    lists: [OnceLock<Lists>; 2],
    is_deleted: AtomicBool,
}

struct Placement {
    assignment: Assignment,
    /// The device of each process, and its place in the grid.
    devices: Vec<&'static Device>,
    places: Vec<PJRT_LogicalDeviceIds>,
}

/// The arguments or the results, as the host asks for them.
pub struct Lists {
    pub layouts: Vec<usize>,
    pub shardings: Strings,
    memories: Strings,
    elements: Vec<PJRT_Buffer_Type>,
    /// The dimensions of all tiles, one after another.
    sizes: Vec<usize>,
    ranks: Vec<usize>,
}

impl Lists {
    fn of(ports: &[Port]) -> Self {
        Self {
            layouts: ports.iter().map(|port| layout::of_rank(port.ty.shape.len())).collect(),
            shardings: ports.iter().map(|port| proto::sharding(&port.sharding)).collect(),
            memories: ports.iter().map(|port| MEMORY_KINDS[port.memory].into()).collect(),
            elements: ports.iter().map(|port| host::buffer_type(port.ty.element)).collect(),
            sizes: ports.iter().flat_map(|port| tiles::tile_type(&port.ty, &port.sharding).shape).collect(),
            ranks: ports.iter().map(|port| port.ty.shape.len()).collect(),
        }
    }
}

impl Placement {
    fn new(client: &Client, options: &[u8]) -> Result<Self> {
        let assignment = Assignment::read(options, client.devices.len())?;
        let devices = assignment.processes().map(|process| client.device(process.2)).try_collect()?;
        let places = assignment.processes().map(|(replica, partition, _)| PJRT_LogicalDeviceIds { replica, partition });
        Ok(Self { devices, places: places.collect(), assignment })
    }

    fn partitions(&self) -> usize {
        self.assignment.partitions as usize
    }
}

fn settings() -> (CompileOptions, Callbacks) {
    let (mut options, callbacks) = (CompileOptions::default(), Callbacks::default());
    callbacks.serve(&mut options);
    options.peer_timeout = PATIENCE;
    options.plain_arithmetic = std::env::var_os("HLO_PLAIN_ARITHMETIC").is_some_and(|value| value == "1");
    (options, callbacks)
}

impl Program {
    fn compile(client: &Client, format: &[u8], code: &[u8], options: &[u8]) -> Result<Self> {
        if format != b"mlir" {
            return Err(Error::unsupported(format!("programs must come as MLIR, not {}", format.escape_ascii())));
        }
        let (placement, (mut settings, callbacks)) = (Placement::new(client, options)?, settings());
        settings.replicas = Some(placement.assignment.replicas as usize);
        let (description, engine) = with_module(code, |module| {
            let (description, grid) =
                (Description::of(module, options, placement.partitions())?, module.grid(&settings)?);
            if grid.team != grid.partitions {
                return Err(Error::unsupported("the program's collectives must stand in a `shard_map`, under Shardy"));
            }
            // Only compiled code updates in place.
            let may_wait = description.inputs.iter().all(|port| !port.is_donated);
            Ok((description, Engine::new(module, may_wait.then_some(code), settings)?))
        })?;
        Ok(Self { description, engine, callbacks, placement, lists: <_>::default(), is_deleted: false.into() })
    }

    /// The description in JSON on one line, and then the content of a `.hlox` file.
    fn serialize(&self) -> Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&self.description).expect("it is plain data");
        bytes.push(b'\n');
        self.engine.executable()?.artifact().write(&mut bytes).expect("a vector takes all");
        Ok(bytes)
    }

    fn deserialize(client: &Client, bytes: &[u8], options: &[u8]) -> Result<Self> {
        let foreign = || Error::invalid("this executable was not saved by the hlo back end, or not by this release");
        let (line, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').ok_or_else(foreign)?);
        let mut description: Description = serde_json::from_slice(line).map_err(|_| foreign())?;
        if !options.is_empty() {
            description.options = options.into();
        }
        let (placement, (settings, callbacks)) = (Placement::new(client, &description.options)?, settings());
        let engine = Engine::load(&Artifact::from_bytes(rest[1..].into())?, &settings)?;
        Ok(Self { description, engine, callbacks, placement, lists: <_>::default(), is_deleted: false.into() })
    }

    fn text(&self) -> Result<String> {
        Ok(self.engine.executable()?.artifact().program(&hlo::Context::new())?.to_string())
    }

    pub fn inputs(&self) -> &Lists {
        self.lists[0].get_or_init(|| Lists::of(&self.description.inputs))
    }

    pub fn outputs(&self) -> &Lists {
        self.lists[1].get_or_init(|| match &self.description.outputs[..] {
            // XLA gives an empty tuple one sharding: the default, which is replicated.
            [] => Lists { shardings: [vec![]].into_iter().collect(), ..Lists::of(&[]) },
            ports => Lists::of(ports),
        })
    }

    /// Takes the arguments of each process, and gives its results. `kept` are arguments that must not be donated.
    fn call(&self, lists: &[&[&Buffer]], kept: &[i64]) -> Result<Vec<Vec<Tensor>>> {
        let (Description { inputs, outputs, .. }, partitions) = (&self.description, self.placement.partitions());
        let processes = self.placement.devices.len();
        if lists.len() != processes || lists.iter().any(|list| list.len() != inputs.len()) {
            return Err(Error::invalid(format!("the program takes {} arguments on {processes} devices", inputs.len())));
        }
        let ports = || inputs.iter().enumerate().filter(|(_, port)| !port.is_token);
        let is_donated = |at: usize| inputs[at].is_donated && !kept.contains(&(at as i64));
        let wholes = |replica: &[&[&Buffer]]| {
            let whole =
                |(at, port): (usize, &Port)| tiles::join(&port.ty, &port.sharding, |it| replica[it][at].tensor());
            ports().map(whole).collect::<Result<Vec<_>>>()
        };
        let mut wholes = lists.chunks(partitions).map(wholes).collect::<Result<Vec<_>>>()?;
        // A buffer that is passed twice is shared by now, so the call leaves its memory alone.
        ports().filter(|it| is_donated(it.0)).for_each(|(at, _)| lists.iter().for_each(|list| list[at].donate()));
        let arguments = wholes.iter_mut().map(|tensors| {
            let argument =
                |(tensor, (at, _))| if is_donated(at) { Argument::Donated(tensor) } else { (&*tensor).into() };
            tensors.iter_mut().zip(ports()).map(argument).collect()
        });

        let mut given = Vec::from_iter((0..processes).map(|_| Vec::with_capacity(outputs.len())));
        for (results, given) in self.engine.call(arguments.collect())?.into_iter().zip(given.chunks_mut(partitions)) {
            let mut results = results.into_iter();
            for port in outputs {
                let whole = if port.is_token { None } else { results.next() };
                let whole = whole.map_or_else(|| Tensor::zeros(host::token()), Ok)?;
                match &mut *given {
                    [only] => only.push(whole),
                    lists => lists.iter_mut().zip(tiles::cut(whole, &port.sharding)?).for_each(|(to, it)| to.push(it)),
                }
            }
        }
        Ok(given)
    }
}

/// # Safety
/// `handle` must be that of an executable or a loaded one.
pub unsafe fn program<'a>(handle: *const impl Sized) -> &'a Program {
    // SAFETY: passed on from the caller.
    unsafe { get::<Arc<Program>>(handle) }
}

/// # Safety
/// PJRT's contract.
unsafe fn execute(a: &PJRT_LoadedExecutable_Execute_Args) -> Result<()> {
    // SAFETY: passed on from the caller. The handle of a buffer is a reference to it.
    unsafe {
        let (program, options) = (program(a.executable), &*a.options);
        program.callbacks.learn(options.context);
        let arguments =
            |at| if a.num_args == 0 { &[][..] } else { list((*a.argument_lists.add(at)).cast(), a.num_args) };
        let kept = list(options.non_donatable_input_indices, options.num_non_donatable_input_indices);
        let results = program.call(&(0..a.num_devices).map(arguments).collect_vec(), kept)?;
        for (process, results) in results.into_iter().enumerate() {
            let device = a.execute_device.cast::<Device>().as_ref().unwrap_or(program.placement.devices[process]);
            for (at, (tensor, port)) in results.into_iter().zip(&program.description.outputs).enumerate() {
                (*a.output_lists.add(process)).add(at).write(Buffer::give(tensor, device.memory(port.memory)));
            }
            if !a.device_complete_events.is_null() {
                a.device_complete_events.add(process).write(READY);
            }
        }
    }
    Ok(())
}

pub fn install(api: &mut PJRT_Api) {
    // SAFETY: PJRT's contract.
    unsafe {
        functions! { api,
                   PJRT_Client_Compile: serve |a| {
                       let PJRT_Program { format, format_size, code, code_size, .. } = *a.program;
                       let (format, code) = (list(format.cast(), format_size), list(code.cast_const().cast(), code_size));
                       let options = list(a.compile_options.cast(), a.compile_options_size);
                       Program::compile(get(a.client), format, code, options).map(|it| a.executable = give(Arc::new(it)))
                   },
                   PJRT_Executable_DeserializeAndLoad: serve |a| {
                       let bytes = list(a.serialized_executable.cast(), a.serialized_executable_size);
                       let options = a.overridden_serialized_compile_options.cast();
                       let options = list(options, a.overridden_serialized_compile_options_size);
                       Program::deserialize(get(a.client), bytes, options).map(|it| a.loaded_executable = give(Arc::new(it)))
                   },
                   PJRT_Executable_Serialize: serve |a| {
                       let bytes = program(a.executable).serialize()?;
                       (a.serialized_bytes, a.serialized_bytes_size) = parts(&bytes);
                       a.serialized_executable = give(bytes);
        a.serialized_executable_deleter = Some(take::<Vec<u8>, _>);
                       Ok(())
                   },
                   PJRT_LoadedExecutable_Execute: serve |a| execute(a),
                   PJRT_LoadedExecutable_GetExecutable: answer |a| {
                       a.executable = give(get::<Arc<Program>>(a.loaded_executable).clone());
                   },
                   PJRT_LoadedExecutable_Destroy: answer |a| take::<Arc<Program>, _>(a.executable),
                   PJRT_Executable_Destroy: answer |a| take::<Arc<Program>, _>(a.executable),
                   PJRT_LoadedExecutable_Delete: answer |a| program(a.executable).is_deleted.store(true, Relaxed),
                   PJRT_LoadedExecutable_IsDeleted: answer |a| a.is_deleted = program(a.executable).is_deleted.load(Relaxed),

                   PJRT_LoadedExecutable_AddressableDevices: answer |a| {
                       (a.addressable_devices, a.num_addressable_devices) = parts(&program(a.executable).placement.devices);
                   },
                   PJRT_LoadedExecutable_AddressableDeviceLogicalIds: answer |a| {
                       let places = &program(a.executable).placement.places;
                       a.addressable_device_logical_ids = places.as_ptr().cast_mut();
                       a.num_addressable_device_logical_ids = places.len();
                   },
                   PJRT_LoadedExecutable_GetDeviceAssignment: answer |a| {
                       let bytes = program(a.executable).placement.assignment.encode_to_vec();
                       (a.serialized_bytes, a.serialized_bytes_size) = parts(&bytes);
                       a.serialized_device_assignment = give(bytes);
                       a.serialized_device_assignment_deleter = Some(take::<Vec<u8>, _>);
                   },
                   PJRT_Executable_GetCompileOptions: answer |a| {
                       let bytes = program(a.executable).description.options.clone();
                       (a.serialized_bytes, a.serialized_bytes_size) = parts(&bytes);
                       a.serialized_compile_options = give(bytes);
                       a.serialized_compile_options_deleter = Some(take::<Vec<u8>, _>);
                   },
                   PJRT_Executable_OptimizedProgram: serve |a| {
                       let (source, to) = (program(a.executable).text()?, &mut *a.program);
                if !to.code.is_null() {
                           to.code.copy_from(source.as_ptr().cast(), source.len().min(to.code_size));
                       }
                       (to.code_size, (to.format, to.format_size)) = (source.len(), parts(b"mlir"));
                       Ok(())
                   },
                   PJRT_Executable_Name: answer |a| {
                       (a.executable_name, a.executable_name_size) = parts(program(a.executable).description.name.as_bytes());
                   },
                   PJRT_Executable_NumReplicas: answer |a| {
                       a.num_replicas = program(a.executable).placement.assignment.replicas as usize;
                   },
                   PJRT_Executable_NumPartitions: answer |a| a.num_partitions = program(a.executable).placement.partitions(),
                   PJRT_Executable_NumOutputs: answer |a| a.num_outputs = program(a.executable).description.outputs.len(),
                   PJRT_Executable_OutputElementTypes: answer |a| {
                       let elements = &program(a.executable).outputs().elements;
                       (a.output_types, a.num_output_types) = (elements.as_ptr().cast_mut(), elements.len());
                   },
                   PJRT_Executable_OutputDimensions: answer |a| {
                       let Lists { sizes, ranks, .. } = program(a.executable).outputs();
                       (a.dims, (a.dim_sizes, a.num_outputs)) = (parts(sizes).0, parts(ranks));
                   },
                   PJRT_Executable_OutputMemoryKinds: answer |a| {
                       (a.num_outputs, a.memory_kinds, a.memory_kind_sizes) = program(a.executable).outputs().memories.parts();
                   },
                   PJRT_Executable_ParameterMemoryKinds: answer |a| {
                       (a.num_parameters, a.memory_kinds, a.memory_kind_sizes) = program(a.executable).inputs().memories.parts();
                   },
               }
    }
}
