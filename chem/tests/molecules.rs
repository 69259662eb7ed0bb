//! What needs no RDKit to judge. `python/tests/test_molecules.py` holds the features against RDKit's.

use graphcam_chem::{Columns, Drawing, Featurizer, Mark, Molecule, Pattern, Script};

fn molecule(smiles: &str) -> Molecule {
    Molecule::parse(smiles).unwrap_or_else(|fault| panic!("{smiles}: {fault}"))
}

#[test]
fn a_refusal_names_its_cause() {
    let (long, crowded) = ("C".repeat(10_001), "C".repeat(1001));
    let ringed = "C1CC1".repeat(201);
    for (smiles, cause) in [
        ("", "no atom"),
        ("C1CC", "ring 1 opens at character 2"),
        ("CC(C", "never closed"),
        ("CC)C", "')' cannot stand at character 3"),
        ("CNa", "'a' cannot stand at character 3; elements other than"),
        ("C[Xx]", "\"Xx\" at character 3 is no element"),
        ("C—C", "'—' cannot stand at character 2"),
        ("CC=", "bond at character 3"),
        ("C[NH", "ends too soon"),
        ("CC O", "space at character 3"),
        ("CC=(O)C", "atom is missing near character 4"),
        ("C..C", "atom is missing"),
        ("CC.", "atom is missing"),
        ("CN(C)(C)C", "atom 1 (N) cannot have a valence of 4"),
        ("c1ccnc1", "[nH]"),
        ("Cc", "atom 1 is written as aromatic"),
        ("c1cc*cc1", "atom 3 is a *"),
        ("C[CH2] |^1:1|", "CXSMILES"),
        (&long, "more than 10000 characters"),
        (&crowded, "more than 1000 atoms"),
        (&ringed, "more than 200 rings"),
    ] {
        let fault = Molecule::parse(smiles).unwrap_err().to_string();
        assert!(fault.contains(cause), "{smiles}: {fault}");
    }
}

#[test]
fn a_block_of_stereo_groups_changes_nothing() {
    let features = |smiles| Featurizer::new(Columns::Ogb).features(&molecule(smiles));
    assert_eq!(features(" C[C@H](N)O |&1:1,r| "), features("C[C@H](N)O"));
}

#[test]
fn only_ogb_has_a_number_for_every_value() {
    let charged = molecule("[U+7]");
    assert_eq!(Featurizer::new(Columns::Ogb).features(&charged).unwrap().atoms[0][3], 11);
    let fault = Featurizer::new(Columns::Pyg).features(&charged).unwrap_err();
    assert!(fault.to_string().contains("the charge of atom 0 (U)"), "{fault}");
}

#[test]
fn scaffolds_keep_rings_links_and_their_stereochemistry() {
    let groups: [&[&str]; _] = [
        &["CCO", "[Na+].[Cl-]"],
        &["c1ccccc1", "CC(=O)C1=CC=CC=C1.O"],
        &["O=C1CCCCC1", "CC1CCC(=O)CC1"],
        &["C1CCCCC1", "C[C@H]1CCCC[C@@H]1O"],
        &["c1cc[nH]c1", "Cn1cccc1", "C[N]1C=CC=C1"],
        &["c1ccccc1/C=C/c1ccccc1", "Oc1ccc(cc1)\\C=C\\c1ccccc1"],
        &["c1ccccc1/C=C\\c1ccccc1"],
    ];
    let keys = groups.map(|group| molecule(group[0]).scaffold());
    for (index, group) in groups.iter().enumerate() {
        for smiles in *group {
            let found = keys.iter().position(|key| *key == molecule(smiles).scaffold());
            assert_eq!(found, Some(index), "{smiles}");
        }
    }
    assert_eq!(keys[0], "");
}

#[test]
fn a_pattern_matches_each_set_of_atoms_once() {
    let matches = |pattern, smiles| Pattern::parse(pattern).unwrap().matches(&molecule(smiles));
    assert_eq!(matches("c1ccccc1", "C1=CC=C2C=CC=CC2=C1").len(), 2);
    assert_eq!(matches("[CX3]=O", "[H]C(=O)CC(=O)O"), [[0, 1], [3, 4]]);
    assert!(Pattern::parse("[CX3").is_err());
}

#[test]
fn a_drawing_has_bond_orders_hydrogens_charges_and_geometry() {
    let drawing = Drawing::of(&molecule("N#CC=C[NH3+]")).unwrap();
    let lines = drawing.marks.iter().filter(|mark| matches!(mark, Mark::Line(_)));
    assert_eq!(lines.count(), 3 + 1 + 2 + 1);
    let is_ammonium = |mark: &Mark| {
        let wanted = [(Script::Sub, "3".into()), (Script::Super, "+".into())];
        matches!(mark, Mark::Label(_, parts) if wanted.iter().all(|part| parts.contains(part)))
    };
    assert!(drawing.marks.iter().any(is_ammonium), "{drawing:?}");

    for (smiles, bonds_apart) in [("F/C=C\\F", 2.0), ("F/C=C/F", 7.0_f64.sqrt())] {
        let atoms = Drawing::of(&molecule(smiles)).unwrap().atoms;
        let distance = (atoms[0][0] - atoms[3][0]).hypot(atoms[0][1] - atoms[3][1]);
        assert!((distance / Drawing::BOND - bonds_apart).abs() < 0.01, "{smiles}: {distance}");
    }
    assert!(!Drawing::of(&molecule("C1CCC/C=C/CC1")).unwrap().is_stereo_true);
    assert_eq!(Drawing::of(&molecule(&"C".repeat(251))), None);
}
