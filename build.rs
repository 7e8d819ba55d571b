//! Generates Rust structs, constants and bindings from the shaders, so that each layout has one home.
//! It also picks the built-in serif out of a crate that holds several megabytes of other fonts.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use wgsl_to_wgpu::{Module, ModulePath, TypePath, WriteOptions};

/// Each shader module, as the files that are joined to make it.
const MODULES: [(&str, &[&str]); 7] = [
    ("field", &["types", "dispatch", "flow", "packets", "field"]),
    (
        "threads",
        &[
            "types",
            "dispatch",
            "flow",
            "flat",
            "eye",
            "pins",
            "fabric",
            "cloth",
            "relax",
            "carry_cloth",
            "shown",
            "glyphs",
        ],
    ),
    (
        "fabric",
        &[
            "types",
            "dispatch",
            "flow",
            "deep",
            "eye",
            "pins",
            "fabric",
            "cloth",
            "relax",
            "carry_cloth",
            "shown",
            "knots",
        ],
    ),
    ("surface", &["types", "dispatch", "eye", "surface"]),
    ("draw", &["types", "raster", "view", "draw"]),
    ("print", &["types", "raster", "view", "print"]),
    ("blit", &["raster", "blit"]),
];

/// Libertinus Serif's regular, semibold and bold, each with an italic, are the first fonts in their crate.
const SERIF_FACES: usize = 6;

fn pick_serif() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::new();
    for (number, font) in typst_assets::fonts().take(SERIF_FACES).enumerate() {
        fs::write(folder.join(format!("serif-{number}.otf")), font)?;
        list += &format!("include_bytes!(\"serif-{number}.otf\"), ");
    }
    Ok(fs::write(folder.join("serif.rs"), format!("&[{list}]"))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    pick_serif()?;
    println!("cargo:rerun-if-changed=shaders");
    let options = WriteOptions { derive_bytemuck_host_shareable: true, ..Default::default() };
    let path = |name: &str| ModulePath { components: vec![name.to_owned()] };
    let mut root = Module::default();
    for (name, files) in MODULES {
        let parts = files.iter().map(|file| fs::read_to_string(format!("shaders/{file}.wgsl")));
        let source = parts.collect::<Result<String, _>>()?;
        // Structs and constants are capitalised, and every module shares them.
        let place = |item: &str| TypePath {
            parent: path(if item.starts_with(char::is_uppercase) { "types" } else { name }),
            name: item.to_owned(),
        };
        root.add_shader_module(&source, None, options, path(name), place)
            .inspect_err(|error| error.emit_to_stderr(&source))?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("shaders.rs"), root.to_generated_bindings(options))?;
    Ok(())
}
