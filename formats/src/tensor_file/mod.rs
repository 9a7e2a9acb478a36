//! Tensors in files: `.npy`, `.npz` and safetensors.

mod npy;
mod npz;
mod safetensors;

use std::collections::HashMap;
use std::path::Path;

use hlo_base::error::excerpt;
use hlo_base::file::{Content, unreadable};
use hlo_base::{ElementType, Error, Result, Tensor, TensorType, bail, ensure};
use itertools::Itertools;
pub use npy::write as write_npy;
pub use npz::write as write_npz;

pub use self::safetensors::write as write_safetensors;

/// The tensors of a `.npy`, `.npz` or safetensors file, mapped where they can be.
#[derive(Debug)]
pub struct TensorFile {
    name: String,
    /// An entry that cannot be read is an error only for those who ask for it.
    entries: Vec<(String, Result<Stored>)>,
    places: HashMap<String, usize>,
}

/// A tensor as a file has it.
#[derive(Debug)]
struct Stored {
    tensor: Tensor,
    /// Whether the file tells only the size of an element, as NumPy does for `bf16` and the narrower types.
    is_opaque: bool,
}

impl TensorFile {
    /// Reads a file, whose format is told from its content, or a folder of `.npy` files.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(Self::new(path.display().to_string(), Self::read_folder(path)?));
        }
        let content = Content::open(path)?;
        let (bytes, start) = (&content[..], content.iter().take(64).filter(|it| it.is_ascii_graphic()).copied());
        let entries = if bytes.starts_with(npy::MAGIC) {
            npy::read(&content, 0..bytes.len()).map(|stored| vec![(String::new(), Ok(stored))])
        } else if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") {
            npz::read(&content)
        } else if bytes.get(6..9) == Some(b"\0\0{") {
            safetensors::read(&content)
        } else if start.take(2).eq(*b"{\"") {
            safetensors::read_shards(path)
        } else {
            Err(Error::invalid("the file is not .npy, .npz or safetensors; a raw buffer needs a tensor spec"))
        };
        let name = path.display().to_string();
        Ok(Self::new(name.clone(), entries.map_err(|error| error.at(name))?))
    }

    fn new(name: String, entries: Vec<(String, Result<Stored>)>) -> Self {
        let places = entries.iter().enumerate().rev().map(|(at, entry)| (entry.0.clone(), at)).collect();
        Self { name, entries, places }
    }

    /// The `.npy` files of a folder under their names, with numbers in order.
    fn read_folder(folder: &Path) -> Result<Vec<(String, Result<Stored>)>> {
        let files: Vec<_> = folder.read_dir().and_then(Iterator::collect).map_err(|error| unreadable(folder, error))?;
        let entry = |file: std::fs::DirEntry| {
            let path =
                Some(file.path()).filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("npy")))?;
            let stored = Content::open(&path).and_then(|content| npy::read(&content, 0..content.len()));
            Some((path.file_stem()?.to_str()?.to_owned(), stored))
        };
        let entries = files
            .into_iter()
            .filter_map(entry)
            .sorted_by_key(|(name, _)| (name.parse::<usize>().ok(), name.clone()))
            .collect_vec();
        ensure!(!entries.is_empty(), "the folder {} has no .npy files", folder.display());
        Ok(entries)
    }

    /// The names of the tensors, in the file's order. The one tensor of a `.npy` file has an empty name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    /// The tensor of this name. NumPy saves `bf16` and the narrower types as plain bytes, which are read as `expected`.
    pub fn get(&self, name: &str, expected: Option<ElementType>) -> Result<Tensor> {
        let Some((_, stored)) = self.places.get(name).map(|&at| &self.entries[at]) else {
            let message = format!("there is no tensor `{name}`; the file has {}", self.summary());
            return Err(Error::invalid(message).at(&self.name));
        };
        let place = if name.is_empty() { self.name.clone() } else { format!("{}#{name}", self.name) };
        stored.as_ref().map_err(Error::clone).and_then(|stored| stored.typed(expected)).map_err(|error| error.at(place))
    }

    /// The tensor of a file that has just one. See [`Self::get`].
    pub fn only(&self, expected: Option<ElementType>) -> Result<Tensor> {
        let several = |_| Error::invalid(format!("one tensor is needed, but the file has {}", self.summary()));
        self.get(self.names().exactly_one().map_err(several).map_err(|error| error.at(&self.name))?, expected)
    }

    /// How many tensors there are, and the first names.
    pub fn summary(&self) -> String {
        format!("{} tensors: {}", self.entries.len(), excerpt(&self.names().join(", ")))
    }
}

impl Stored {
    fn typed(&self, expected: Option<ElementType>) -> Result<Tensor> {
        if !self.is_opaque {
            return self.tensor.clone().normalized();
        }
        let size = self.tensor.element().bytes();
        let Some(element) = expected else { bail!("the file does not say what type its {size}-byte elements have") };
        ensure!(
            element.bytes() == size && npy::type_code(element).is_none(),
            "the file has untyped elements of {size} bytes, which cannot be the {element} that is needed"
        );
        self.tensor.clone().reinterpret(TensorType::new(element, self.tensor.shape()))?.normalized()
    }
}
