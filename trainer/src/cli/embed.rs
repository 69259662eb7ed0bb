//! `graphcam embed`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::guard::{self, Guard, Product};
use super::output;
use crate::device::{self, CMakeFolder, Chip};
use crate::{Error, ModelFile, Result, files};

/// Write a model as Intel HEX for flashing, as a C array, or as a folder for CMake
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  graphcam embed model.gcam --format hex --chip cortex-m0 --out model.hex
  graphcam embed model.gcam --format hex --address 0x08040000 --out model.hex
  graphcam embed model.gcam --format c --out model.h
  graphcam embed model.gcam --format cmake --out firmware/model")]
pub(super) struct Args {
    /// The model file
    model: PathBuf,
    /// What to write [default: by the ending of --out]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write, or for cmake the folder [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// For hex: the model region of this chip's example firmware
    #[arg(long, value_parser = chips(), conflicts_with_all = ["address", "name"])]
    chip: Option<Chip>,
    /// For hex: where the model starts in flash, such as 0x40000
    #[arg(long, value_parser = address, conflicts_with = "name")]
    address: Option<u32>,
    /// For c and cmake: what the names of the array and the macros start with [default: model]
    #[arg(long)]
    name: Option<String>,
    /// For cmake: take the library that runs any model, and not the smallest that runs this one
    #[arg(long)]
    all_features: bool,
    /// For cmake: the folder of the libraries [default: $GRAPHCAM_FIRMWARE, or the installed one]
    #[arg(long, value_name = "DIR")]
    firmware: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Intel HEX
    Hex,
    /// A C header with an aligned array
    C,
    /// A folder for CMake's add_subdirectory, with the model, a header and the library
    Cmake,
}

fn chips() -> impl TypedValueParser<Value = Chip> {
    PossibleValuesParser::new(<Chip as strum::VariantNames>::VARIANTS)
        .try_map(|name| name.parse::<Chip>())
}

fn address(text: &str) -> Result<u32, &'static str> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let number = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        // 08040000 is a hexadecimal address without its 0x, not eight million.
        None => text.parse().ok().filter(|_| text == "0" || !text.starts_with('0')),
    };
    number.ok_or("give a 32-bit address, such as 0x40000")
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()? {
        "hex" | "ihex" => Some(Format::Hex),
        "h" | "c" | "hpp" => Some(Format::C),
        _ => None,
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = ModelFile::open(&args.model)?;
    let address = args.chip.map(|chip| chip.address_for(&model)).transpose()?.or(args.address);
    let text = match (args.format.or_else(|| format_of(args.out.as_ref()?)), address) {
        (Some(Format::Hex) | None, Some(address)) => device::intel_hex(&model, address),
        (Some(Format::C), None) => {
            device::c_header(&model, args.name.as_deref().unwrap_or("model"))
        }
        (Some(Format::Hex), None) => {
            Err(Error::new("Intel HEX needs a place in flash; give --chip or --address"))
        }
        (Some(Format::Cmake), None) => return write_folder(&model, &args),
        (Some(Format::C | Format::Cmake), Some(_)) => {
            Err(Error::new("the linker places a C array; leave out --chip and --address"))
        }
        (None, None) => {
            Err(Error::new("say what to write, with --format hex, --format c or --format cmake"))
        }
    }?;
    if args.all_features || args.firmware.is_some() {
        output::note("--all-features and --firmware have an effect only on --format cmake");
    }
    let Some(out) = args.out else { return output::print(text.trim_end()) };
    let product = if address.is_some() { Product::IntelHex } else { Product::CHeader };
    Guard::new(args.force).files([&args.model]).check(&out, product)?;
    files::write_atomically(&out, text)?;
    let place = address.map(|address| format!(" at {address:#010x}")).unwrap_or_default();
    output::note(format_args!(
        "wrote {}: {} bytes of model{place}",
        out.display(),
        model.bytes().len()
    ));
    Ok(())
}

fn write_folder(model: &ModelFile, args: &Args) -> Result<()> {
    let out = args.out.as_ref().ok_or_else(|| Error::new("name the folder to write with --out"))?;
    let name = args.name.as_deref().unwrap_or("model");
    let folder = CMakeFolder::new(model, name, args.all_features, args.firmware.as_deref())?;
    let product = |path: &Path| match path.extension()?.to_str()? {
        "txt" => Some(Product::CMakeLists),
        "gcam" => Some(Product::Model),
        "c" | "h" if !path.ends_with("graphcam.h") => Some(Product::CHeader),
        _ => None,
    };
    let outs = folder.files.iter().map(|(path, _)| (out.join(path), product(path)));
    // The folder's own copy of the model may be the input: it is written back as it is.
    Guard::new(args.force).check_folder(out, &Vec::from_iter(outs))?;
    for (path, bytes) in &folder.files {
        let path = out.join(path);
        let parent = path.parent().unwrap_or(out);
        std::fs::create_dir_all(parent).map_err(|error| Error::io(parent, "create", &error))?;
        files::write_atomically(&path, bytes)?;
    }
    output::print(&folder)?;
    output::note(format_args!(
        "wrote {}; add_subdirectory gives the target graphcam::{name}",
        out.display()
    ));
    Ok(())
}
