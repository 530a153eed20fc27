//! `setup` and the vectors. `APPLE_DOCS_TEST_MODEL` names a folder that `apple-docs setup` has filled.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use apple_docs::{
    files::entries,
    index::embeddings::model::{FILES, Model, REVISION},
};
use serde_json::json;

use crate::{
    cache::{kill_at_moments, overwrite},
    client::uris,
    home::{Home, eventually, many_rows, needs, symbol},
};

/// A hub on loopback that gives each request what `reply` makes of its path. Returns its URL.
fn hub(reply: impl Fn(&str) -> (usize, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (length, body) = reply(head[0].split(' ').nth(1).unwrap());
            let _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
                .and_then(|()| stream.write_all(&body));
        }
    });
    url
}

#[test]
fn a_cut_or_wrong_download_exits_9_and_leaves_nothing() {
    for (length, cause) in [(1000, "cannot download"), (4, "SHA-256")] {
        let home = Home::new().with("HF_ENDPOINT", hub(move |_| (length, b"half".to_vec())));
        let ran = home.run(&["setup"]);
        ran.fails(9, cause);
        assert!(ran.err.starts_with("Downloading Xenova/all-MiniLM-L6-v2 (23.2 MB"));
        assert_eq!(entries(&home.path("model")).count(), 0);
    }
}

#[test]
fn a_damaged_model_means_text_search_and_a_remedy() {
    let home = Home::new();
    assert_eq!(home.json(&["status"])["model"]["state"], "not_installed");
    FILES.iter().for_each(|file| home.write(&format!("model/{}", file.path), "damaged"));
    home.run(&["search", "load some data from the web"]).prints(0, "URLSession");
    home.run(&["status"]).prints(0, "The model is damaged: run `apple-docs setup`");
}

/// The reference is tokenizers 0.21 with onnxruntime, on the same file.
#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn tokens_and_vectors_match_the_reference() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let model = Model::load(&folder).unwrap();
    let cases: [(&str, &[i32], [f32; 10]); 2] = [
        (
            "run async code when a view appears",
            &[101, 2448, 2004, 6038, 2278, 3642, 2043, 1037, 3193, 3544, 102],
            [-0.063, -0.057, -0.116, 0.095, -0.011, 0.023, 0.008, -0.007, 0.033, -0.104],
        ),
        (
            "Café’s URLSession.shared isn't 100% ready…",
            &[
                101, 7668, 1521, 1055, 24471, 4877, 7971, 3258, 1012, 4207, 3475, 1005, 1056, 2531, 1003, 3201, 1529,
                102,
            ],
            [-0.015, -0.07, 0.018, -0.001, -0.019, 0.039, -0.017, -0.091, 0.001, -0.053],
        ),
    ];
    for (text, tokens, start) in cases {
        assert_eq!(model.tokens(text, 64), tokens);
        let vector = model.embed(tokens).unwrap();
        assert!(vector.iter().zip(start).all(|(ours, theirs)| (ours - theirs).abs() < 0.015), "{:?}", &vector[..10]);
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn setup_fetches_the_pinned_files_builds_and_names_the_clients() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let serve = move |path: &str| {
        let bytes = fs::read(folder.join(path.split_once(&format!("/resolve/{REVISION}/")).unwrap().1)).unwrap();
        (bytes.len(), bytes)
    };
    let home = Home::new().with("HF_ENDPOINT", hub(serve));
    home.write(".cursor/argv.json", "");
    let ran = home.run(&["setup"]);
    ran.prints(0, "vectors are ready");
    assert!(ran.err.ends_with("  apple-docs register cursor\n"), "{ran:?}");
    assert_eq!(home.json(&["status"])["model"]["state"], "ready");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn a_page_with_no_phrases_is_found_by_meaning_and_only_changes_are_embedded() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let mut rows = many_rows(0);
    let home = Home::with_rows(&rows).with("APPLE_DOCS_MODEL_DIR", folder);
    assert!(home.json(&["index"])["embedded"].as_u64() > Some(100));
    rows.insert(0, symbol("Future/Forecaster", "Class", "Predicts precipitation and storms for the coming days."));
    home.write_asset("a", &rows);
    assert_eq!(home.json(&["index"])["embedded"], 1);
    assert_eq!(uris(&home.json(&["search", "will it rain tomorrow"]))[0], "/documentation/Future/Forecaster");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn a_server_builds_vectors_in_the_background_and_names_never_load_the_model() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let home = Home::new().with("APPLE_DOCS_MODEL_DIR", folder);
    let builder = home.serve();
    eventually("the vectors are built", || home.json(&["status"])["model"]["state"] == "ready");
    drop(builder);
    let mut server = home.serve();
    let mut is_loaded_after = |query: &str| {
        server.call("search_docs", json!({"query": query, "mode": "offline"}));
        server.call("doc_status", json!({}))["data"]["model"]["loaded"] == true
    };
    assert!(
        !["View", "navigation stack", "JSONDecdoer", "is URLSession thread safe"].into_iter().any(&mut is_loaded_after)
    );
    assert!(is_loaded_after("will it rain tomorrow"));
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn garbled_vectors_never_fail_a_search() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let home = Home::new().with("APPLE_DOCS_MODEL_DIR", folder);
    home.run(&["index"]).prints(0, "vectors are ready");
    let mut bytes = fs::read(vectors_file(&home)).unwrap();
    bytes[100..].fill(0x7f);
    overwrite(&vectors_file(&home), bytes);
    assert_eq!(home.json(&["status"])["model"]["state"], "vectors_missing");
    home.run(&["search", "load some data from the web"]).prints(0, "URLSession");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_MODEL"]
fn a_killed_or_damaged_vector_build_resumes_to_the_same_vectors() {
    let folder = needs("APPLE_DOCS_TEST_MODEL");
    let home = Home::new().with("APPLE_DOCS_MODEL_DIR", folder);
    home.run(&["index"]).prints(0, "vectors are ready");
    let (path, mut first, mut resumed) = (vectors_file(&home), None, false);
    kill_at_moments(&home, &["index"], 50, |_| {
        let built = home.json(&["index"]);
        resumed |= (1..built["vectors"].as_u64().unwrap() - 30).contains(&built["embedded"].as_u64().unwrap());
        let mut bytes = fs::read(&path).unwrap();
        assert!(*first.get_or_insert(bytes.clone()) == bytes);
        bytes[5000] ^= 1;
        overwrite(&path, bytes);
    });
    assert!(resumed);
}

fn vectors_file(home: &Home) -> std::path::PathBuf {
    entries(&home.path("cache")).map(|folder| folder.join("vectors")).find(|path| path.exists()).unwrap()
}
