//! What must keep up with the declarations in `dialect/td/`.

use std::path::Path;
use std::{env, fs};

use hlo_dialect::{Flavor, Kind, REFERENCE};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn the_op_reference_is_fresh() {
    let path = Path::new(ROOT).join("docs/ops.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, REFERENCE).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == REFERENCE, "run `UPDATE_DOCS=1 cargo test -p hlo-test reference`");
}

fn text_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap_or_default(),
    }
}

#[test]
fn every_op_has_a_syntax_test() {
    let tests = text_under(&Path::new(ROOT).join("test/hlo-opt/syntax"));
    let words: Vec<_> = tests.split([' ', '"', '(', '<']).collect();
    let untested: Vec<_> = Kind::all()
        .flat_map(|kind| Flavor::ALL.map(|flavor| (kind, flavor)))
        .filter(|&(kind, flavor)| kind.exists_in(flavor))
        .map(|(kind, flavor)| format!("{}.{}", flavor.name(), kind.mnemonic()))
        .filter(|name| !words.contains(&name.as_str()))
        .collect();
    assert!(untested.is_empty(), "test/hlo-opt/syntax lacks {untested:?}");
}
