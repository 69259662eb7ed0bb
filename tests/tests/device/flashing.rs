//! The memory plan, Intel HEX, and a board that was flashed with it.

use graphcam::ModelFile;
use graphcam::device::{MemoryPlan, c_header, intel_hex};
use graphcam_runtime::Error;
use graphcam_tests::random::{ARCHITECTURES, Random, Sample};
use graphcam_tests::{graphcam, repository};
use ihex::Record;

use crate::{Files, Qemu, tiny};

#[test]
fn the_planned_workspace_is_enough_and_a_word_less_is_not() {
    let ring = Sample::plain(9, &(0..9).map(|node| [node, (node + 1) % 9]).collect::<Vec<_>>());
    for (seed, architecture) in (0..).zip(ARCHITECTURES) {
        let model = Random::new(seed).network(architecture).export();
        let words = MemoryPlan::new(&model, 9, 9).unwrap().workspace_words as usize;
        let run = |words| {
            ring.with_view(|graph| model.runtime().explain(graph, &mut vec![0; words]).err())
        };
        assert_eq!(run(words), None);
        assert!(matches!(run(words - 1), Some(Error::WorkspaceTooSmall { .. })));

        // The C header's macro is `(FIXEDul + PER_NODEul * (nodes) + PER_ARCul * (arcs))`.
        let header = c_header(&model, "m").unwrap();
        let formula = header.lines().find(|line| line.contains("M_WORKSPACE_WORDS")).unwrap();
        let terms = formula
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|term| term.parse::<usize>().ok());
        assert_eq!(terms.zip([1, 9, 18]).map(|(term, count)| term * count).sum::<usize>(), words);
    }
}

#[test]
fn inspect_gives_sizes_and_work() {
    let report =
        graphcam!("inspect", tiny(), "--max-nodes", "10", "--max-edges", "12", "--json").json();
    assert_eq!(report["bias"], serde_json::json!([0.25, -0.25]));
    assert_eq!(report["model_bytes"], tiny().metadata().unwrap().len());
    // A 3 × 2 layer and a 2 × 2 classifier, for each node.
    assert_eq!(report["multiply_adds"], 10 * (6 + 4));
    assert_eq!(report["graph_bytes"], 4 * (4 + 11 + 24 + 10));
    let frobenius = report["weight_norms"]["total"]["frobenius"].as_f64().unwrap();
    assert!((frobenius - 6.5_f64.sqrt()).abs() < 1e-6);
    graphcam!("inspect", tiny(), "--max-nodes", "99999999999")
        .fails(2, &["at most 16777216 nodes"]);
}

#[test]
fn the_largest_graph_for_some_ram_fits_and_the_next_does_not() {
    let path = repository("models/ba2grid-gin3.gcam");
    let model = ModelFile::open(&path).unwrap();
    let fits =
        |nodes, edges| MemoryPlan::new(&model, nodes, edges).unwrap().total_ram_bytes <= 16_384;
    for (fixed, [more_nodes, more_edges]) in
        [("--json", [1, 2]), ("--max-edges=50", [1, 0]), ("--max-nodes=20", [0, 1])]
    {
        let flags = if fixed == "--json" { ["--ram", "16K"] } else { ["--ram=16K", fixed] };
        let report = graphcam!("inspect", path, "--json", flags[0], flags[1]).json();
        let [nodes, edges] = ["max_nodes", "max_edges"].map(|key| report[key].as_u64().unwrap());
        assert!(fits(nodes, edges) && !fits(nodes + more_nodes, edges + more_edges), "{report}");
    }
    graphcam!("inspect", path, "--ram", "2K").fails(1, &["1 node", "there are 2048"]);
    graphcam!("inspect", path, "--ram=16K", "--max-nodes=99", "--max-edges=99")
        .fails(1, &["99 nodes"]);
}

#[test]
fn intel_hex_holds_the_model_across_a_64_kb_boundary() {
    let model = ModelFile::open(tiny()).unwrap();
    let (mut upper, mut placed) = (0, Vec::new());
    for record in ihex::Reader::new(&intel_hex(&model, 0x0800_FFA4).unwrap()) {
        match record.unwrap() {
            Record::ExtendedLinearAddress(address) => upper = u32::from(address) << 16,
            Record::Data { offset, value } => placed.extend(
                value
                    .into_iter()
                    .enumerate()
                    .map(|(at, byte)| (upper + u32::from(offset + at as u16), byte)),
            ),
            other => assert_eq!(other, Record::EndOfFile),
        }
    }
    assert_eq!(placed, (0x0800_FFA4..).zip(model.bytes().iter().copied()).collect::<Vec<_>>());
}

#[test]
fn embed_refuses_what_would_not_work() {
    let files = Files::new();
    let model = files.model("model.gcam", &ModelFile::open(tiny()).unwrap());
    for (flags, cause) in [
        (["--format", "hex"], "--chip or --address"),
        (["--address", "0x40002"], "multiple of 4"),
        (["--address", "0xFFFFFFF0"], "end of memory"),
        (["--address", "08040000"], "such as 0x40000"),
        (["--format=c", "--name=a; b"], "cannot name a C array"),
        (["--format=c", "--chip=riscv32"], "the linker places"),
    ] {
        graphcam!("embed", model, flags[0], flags[1]).fails(2, &[cause]);
    }
    graphcam!("embed", model, "--format=c", "--out", model).fails(2, &["would replace it"]);
    let large = ModelFile::open(tiny()).unwrap().with_section(101, Some(&[0; 192 * 1024])).unwrap();
    graphcam!("embed", files.model("large.gcam", &large), "--chip=cortex-m0")
        .fails(2, &["has 196608"]);
}

#[test]
fn version_1_has_the_whole_region_of_the_micro_bit_and_version_2_less() {
    let files = Files::new();
    let data = files.random_graphs(1);
    let verify = |model| {
        let model = ModelFile::open(repository(model)).unwrap();
        let large =
            files.model("large.gcam", &model.with_section(101, Some(&[0; 180 * 1024])).unwrap());
        graphcam!("verify", large, data, "--emulate", "cortex-m0")
    };
    verify("runtime/testdata/tiny.gcam").ok();
    verify("tests/golden/v2/residual-int8.gcam").fails(2, &["has 172032"]);
}

#[test]
fn the_hosts_regions_are_those_of_the_firmware() {
    for chip in crate::chips::CHIPS {
        let script = repository(&format!("firmware-examples/{}/memory.x", chip.name()));
        let region = chip.model_region();
        let line = format!(
            "MODEL     : ORIGIN = {:#010X}, LENGTH = {}K",
            region.start,
            region.len() / 1024
        );
        assert!(std::fs::read_to_string(script).unwrap().contains(&line), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_flashed_board_verifies_through_its_serial_port_and_a_blank_one_says_so() {
    let files = Files::new();
    let (model, hex) = (repository("models/ba2grid-gin3.gcam"), files.path("model.hex"));
    graphcam!("embed", model, "--chip", "cortex-m0", "--out", hex).ok();
    let verify = |flash| {
        let board =
            Qemu::start("microbit", &repository("target/firmware/cortex-m0.elf"), "pty", flash);
        graphcam!(
            "verify",
            model,
            "ba2grid",
            "--port",
            board.port(),
            "--limit=3",
            "--timeout=60",
            "--json"
        )
    };
    let report = verify(Some(&hex)).json();
    assert_eq!([&report["graphs"], &report["skipped"], &report["mismatches"]], [3, 0, 0]);
    verify(None).fails(1, &["no model to run", "graphcam embed"]);
}
