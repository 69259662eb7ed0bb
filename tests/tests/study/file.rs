//! Presets, TOML files and options, good and bad.

use std::process::Command;

use graphcam::study::{RunOptions, Study};
use graphcam_tests::{Run, graphcam, repository};
use quick_xml::events::Event;

use crate::{Desk, RESERVOIRS, assert_error, graphs, rows};

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let data = "[[data]]\nsource = \"ba2grid\"";
    for (toml, line, phrase) in [
        ("folds = 5\nfolds = 6".into(), 2, "duplicate key"),
        ("\ntreshold = 0.9".into(), 2, "unknown field `treshold`"),
        ("\n\nthreshold = 90".into(), 3, "threshold must be from 0 to 1, not 90"),
        ("threshold = nan".into(), 1, "not NaN"),
        ("folds = 1".into(), 1, "folds must be from 2"),
        ("protocol = \"gin\"".into(), 1, "`patterns` or `accuracy`"),
        ("wl_rounds = 3".into(), 1, "belongs to protocol = \"accuracy\""),
        ("protocol = \"accuracy\"\n[settings]\npatience = 5".into(), 3, "runs every epoch"),
        ("\n[[data]]\nname = \"x\"".into(), 2, "needs either a `source`"),
        (format!("{data}\n{data}"), 3, "is here twice"),
        (format!("{data}\nread = {{ colour = 1 }}"), 3, "unknown field `colour`"),
        (format!("{data}\n[[grid]]\narch = [\"gin\", \"cheb\"]"), 4, "unknown variant `cheb`"),
        (format!("{data}\n[[grid]]\nlayers = 2\nwidth = 8"), 5, "unknown field `width`"),
        (format!("{data}\n[[grid]]\nlearning_rate = [0.1, 0]"), 4, "learning_rate must be from"),
        (format!("{data}\n[[grid]]\nlayers = []"), 4, "empty list"),
        (format!("{data}\n[[grid]]\ndata = \"ba2motif\""), 4, "there are ba2grid"),
    ] {
        let toml: String = toml;
        assert_error(Study::parse("my.toml", &toml), &[&format!("my.toml:{line}: "), phrase]);
    }
    let list = format!("{:?}", (1..=60).collect::<Vec<_>>());
    let huge = format!("{data}\n[[grid]]\nlayers = {list}\nhidden = {list}\nepochs = {list}");
    assert_error(Study::parse("my.toml", &huge), &["my.toml: it has over"]);
    assert_error(Study::open("papre"), &["papre: it is no file", "quick, paper"]);
}

#[test]
fn a_grid_is_the_product_of_its_lists_and_overrides_its_data_and_the_common_settings() {
    let toml = "settings = { hidden = 3, ridge = 0.5 }\n\
        [settings]\narch = \"gesn\"\nlayers = 1\nhidden = 9\ninput_scale = 0.25\n\
        [[grid]]\nspectral_radius = [0.1, 0.2]\nridge = [1, 2]\nscalers = [\"identity\"]\n\
        [[grid]]\nspectral_radius = 0.1\nridge = 1\nscalers = [\"identity\"]\n\
        [[grid]]\nname = \"plain\"\nspectral_radius = 0.3\nscalers = [\"identity\"]";
    let desk = Desk::new("\u{FEFF}folds = 2\r", toml);
    desk.run("out").unwrap();
    let runs = rows(desk.path("out/runs.csv"));
    let columns = ["arch", "hidden", "input_scale", "spectral_radius", "ridge"];
    let found = runs.iter().step_by(2).map(|row| columns.map(|name| &row[name][..]).join(" "));
    let expected = [
        "gesn 3 0.25 0.1 1.0",
        "gesn 3 0.25 0.1 2.0",
        "gesn 3 0.25 0.2 1.0",
        "gesn 3 0.25 0.2 2.0",
        "plain 3 0.25 0.3 0.5",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn sets_variants_and_classes_are_checked_before_any_fit() {
    let desk = Desk::new("", RESERVOIRS);
    let refuses = |change: fn(&mut RunOptions), phrase| {
        let mut options = RunOptions::default();
        change(&mut options);
        assert_error(desk.run_with("out", &options), &[phrase]);
        assert!(!desk.path("out").exists());
    };
    refuses(|options| options.sets = vec!["PTC".into()], "no set \"PTC\"; it has graphs.jsonl");
    refuses(|options| options.variants = vec!["gin".into()], "no variant \"gin\"; it has gesn");
    refuses(|options| options.class = Some("1".into()), "choose one of path, ring");
}

#[test]
fn presets_on_real_data_say_how_to_find_it() {
    let desk = Desk::new("", "");
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    command.args(["study", "gin", "--out"]).arg(desk.path("out")).env_remove("GRAPHCAM_DATA");
    Run::of(&mut command).fails(2, &["gin/MUTAG", "--data-dir or GRAPHCAM_DATA"]);
    graphcam!("study", "mutagenicity", "--data-dir", desk.path(""), "--out", desk.path("out"))
        .fails(2, &["holds none of data/tu/Mutagenicity"]);
}

#[test]
fn a_preset_runs_on_one_s_own_data_and_patterns() {
    let desk = Desk::new("", "");
    let (data, out) = (desk.path("graphs.jsonl"), desk.path("out"));
    graphcam!(
        "study",
        "quick",
        "--data",
        data,
        "--node-mask",
        "end",
        "--variants",
        "gesn",
        "--out",
        out
    )
    .ok();
    let summary = &rows(out.join("summary.csv"))[0];
    assert_eq!((&summary["dataset"][..], &summary["models"][..]), ("graphs.jsonl", "5"));
    // A fifth of 20 rings; and no node has fewer neighbours than the one that `end` marks.
    assert_eq!(summary["pattern:end:scored"], "4");
    assert_eq!(summary["pattern:end:by_degree"], "0.000");
}

#[test]
fn the_printed_splits_are_those_of_the_fits() {
    let desk = Desk::new("folds = 4\nthreshold = 0", RESERVOIRS);
    desk.write("splits.csv", &graphcam!("study", desk.path("study.toml"), "--splits").ok().stdout);
    let graphs = rows(desk.path("splits.csv"));
    let part = |fold: usize, part: &str| {
        let chosen = graphs.iter().filter(|row| row[&format!("fold_{fold}")] == part);
        Vec::from_iter(chosen.map(|row| row["graph"].parse::<usize>().unwrap()))
    };
    desk.run("out").unwrap();
    let model = desk.path("out").join(&rows(desk.path("out/runs.csv"))[0]["model"]);
    let data = graphcam::data::load(desk.path("graphs.jsonl"), &Default::default()).unwrap();
    let test = graphcam::analysis::test_graphs(&graphcam::ModelFile::open(model).unwrap(), &data);
    assert_eq!(part(1, "test"), test.unwrap());
    let mut each_once = [1, 2, 3, 4].map(|fold| part(fold, "validation")).concat();
    each_once.extend(part(4, "test"));
    each_once.sort_unstable();
    assert_eq!((each_once, part(2, "train").len()), (Vec::from_iter(0..40), 24));
}

#[test]
fn every_preset_and_the_manual_s_example_parse() {
    for name in ["quick", "paper", "norms", "cure", "mutagenicity", "gin", "gin-full", "reddit"] {
        Study::parse("copy.toml", Study::open(name).unwrap().toml()).unwrap();
    }
    let manual = std::fs::read_to_string(repository("docs/study.md")).unwrap();
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    Study::parse("study.md", example).unwrap();
}

#[test]
fn users_text_stays_text_in_the_tables_and_the_page() {
    const NAME: &str = "=1+1<script>&</svg>";
    for protocol in ["threshold = 0", "protocol = \"accuracy\""] {
        let masks = format!("read = {{ node_mask = [{NAME:?}] }}");
        let toml = format!("name = {NAME:?}\n{masks}\n{RESERVOIRS}name = {NAME:?}");
        let desk = Desk::new(&format!("title = {NAME:?}\nfolds = 2\n{protocol}"), &toml);
        desk.write("graphs.jsonl", &graphs(40, ["<", NAME], NAME));
        desk.run("out").unwrap();
        for table in ["out/runs.csv", "out/summary.csv"] {
            assert_eq!(rows(desk.path(table))[0]["dataset"], format!("'{NAME}"));
        }
        let page = std::fs::read_to_string(desk.path("out/report.html")).unwrap();
        assert!(page.contains("<h1>=1+1&lt;script&gt;&amp;&lt;/svg&gt;</h1>"));
        assert!(!page.contains("<script") && !page.contains("href") && !page.contains("src="));
        let mut reader = quick_xml::Reader::from_str(&page);
        while reader.read_event().expect("every element is closed") != Event::Eof {}
    }
}
