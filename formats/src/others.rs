//! Files that are mistaken for a program: what each is, and how to get one from it.

use hlo_base::{Error, Result};
use memchr::memmem;

use crate::protobuf::Message;

const FROM_TORCH: &str = "load the model in Python and use `hlo.from_torch`";
const FROM_TENSORFLOW: &str =
    "export the model with `tf.function(f, jit_compile=True).experimental_get_compiler_ir(*inputs)(stage=\"hlo\")`";
const AS_INPUT: &str = "pass it with --input or --bind";

/// A mark, its offset, what the file is, and the advice.
const MARKED: [(&[u8], usize, &str, &str); 10] = [
    (b"\x7fELF", 0, "machine code", "`hlo-run` runs a library only if its name ends in .so"),
    (b"\x1f\x8b", 0, "compressed with gzip", "decompress it first"),
    (b"\x28\xb5\x2f\xfd", 0, "compressed with zstd", "decompress it first"),
    (b"PK\x03\x04", 0, "a zip archive", "unpack it first"),
    (b"\x93NUMPY", 0, "a NumPy array, not text or a program", AS_INPUT),
    (b"\x89HDF\r\n", 0, "HDF5, as Keras saves it", FROM_TENSORFLOW),
    (b"TFL3", 4, "a TensorFlow Lite model", FROM_TENSORFLOW),
    (b"GGUF", 0, "GGUF, which holds weights and no program", "write the model in JAX and use `jax.export`"),
    (b"\0\0\0\0{\"", 4, "safetensors, which holds weights and no program", AS_INPUT),
    (b"\x80\x02\x8a\x0a", 0, "a PyTorch checkpoint", FROM_TORCH),
];

/// The same for a zip archive, by the name of a member.
const ARCHIVES: [(&str, &str, &str); 4] = [
    ("archive_format", "a PyTorch export", FROM_TORCH),
    ("data.pkl", "a PyTorch checkpoint", FROM_TORCH),
    ("model.weights.h5", "a Keras model", FROM_TENSORFLOW),
    (".npy", "an archive of NumPy arrays", AS_INPUT),
];

/// How much of an archive's end is searched for its members' names.
const DIRECTORY_BYTES: usize = 1 << 20;

fn protocol_buffer(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    let message = Message::parse(bytes).ok()?;
    // The first field of a graph lists its nodes. ONNX names their ops in field 4, and TensorFlow in field 2.
    let names_ops = |graph: &Message, field| {
        let op = || graph.messages(1).ok()?.first()?.text(field).ok()?.chars().next();
        op().is_some_and(|first| first.is_ascii_uppercase())
    };
    if message.int(1) > 0 && message.message(7).is_ok_and(|graph| names_ops(&graph, 4)) {
        Some((
            "an ONNX model",
            "convert it with onnx-mlir's --convert-onnx-to-stablehlo, or export the model that it came from",
        ))
    } else if message.int(1) == 1 && message.message(2).is_ok_and(|meta| meta.has(2)) {
        Some(("the graph of a SavedModel", "give the folder that holds it as saved_model.pb"))
    } else {
        (names_ops(&message, 2) && message.has(4)).then_some(("a TensorFlow graph", FROM_TENSORFLOW))
    }
}

pub fn refuse(bytes: &[u8]) -> Result<()> {
    let has =
        |name: &str| memmem::find(&bytes[bytes.len().saturating_sub(DIRECTORY_BYTES)..], name.as_bytes()).is_some();
    let archive = ARCHIVES.iter().find(|it| bytes.starts_with(b"PK\x03\x04") && has(it.0)).map(|it| (it.1, it.2));
    let marked = MARKED.iter().find(|it| bytes.get(it.1..).is_some_and(|rest| rest.starts_with(it.0)));
    let fields = ["hlo_module {", "entry_computation_name: \""]
        .map(|field| memmem::find(&bytes[..bytes.len().min(4096)], field.as_bytes()));
    let printed = (
        "HLO in the text format of protocol buffers",
        "dump it with --xla_dump_hlo_as_text or --xla_dump_hlo_as_proto",
    );
    match archive
        .or(fields.iter().all(Option::is_some).then_some(printed))
        .or(marked.map(|it| (it.2, it.3)))
        .or_else(|| protocol_buffer(bytes))
    {
        Some((what, advice)) => Err(Error::unsupported(format!("the file is {what}; {advice}"))),
        None => Ok(()),
    }
}
