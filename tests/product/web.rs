//! The protocol, over real HTTP on loopback.

use serde_json::json;

use crate::{
    home::{Home, eventually},
    http::{Server, agent, initialize, post},
    mcp::good_calls,
};

fn serve(home: &Home) -> Server {
    Server::start(&mut home.command(&["serve", "--http", "127.0.0.1:0"]))
}

#[test]
fn clients_share_one_server_and_its_metrics() {
    let home = Home::new().with("APPLE_DOCS_TOOLSETS", "docs,playbook,admin,manage");
    let server = serve(&home);
    let client = || {
        let mut session = server.session();
        good_calls()
            .into_iter()
            .for_each(|(tool, arguments)| assert_eq!(session.call(tool, arguments)["didError"], false, "{tool}"));
    };
    std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(client)));
    assert_eq!(home.bridge_log("start").len(), 1);
    let metrics = agent().get(format!("{}/metrics", server.url)).call().unwrap().body_mut().read_to_string().unwrap();
    assert!(metrics.contains("\napple_docs_call_seconds_count{tool=\"search_docs\",mode=\"hybrid\"} 8\n"), "{metrics}");
}

#[test]
fn host_and_origin_are_checked() {
    let home = Home::new();
    let server = serve(&home);
    for (header, status) in [
        (("Origin", "http://localhost:3000"), 200),
        (("Origin", "https://pages.example"), 403),
        (("Origin", "http://localhost.pages.example"), 403),
        (("Origin", "null"), 403),
        (("Host", "rebound.example"), 403),
    ] {
        assert_eq!(post(&agent(), &server.url, &[header], &initialize()).status(), status, "{header:?}");
        assert_eq!(
            agent().get(format!("{}/metrics", server.url)).header(header.0, header.1).call().unwrap().status(),
            status
        );
    }
}

#[test]
fn a_token_guards_both_paths_and_is_required_off_loopback() {
    Home::new().run(&["serve", "--http", "0.0.0.0:0"]).fails(1, "APPLE_DOCS_HTTP_TOKEN");
    let home = Home::new().with("APPLE_DOCS_HTTP_TOKEN", "secret");
    let server = serve(&home);
    for (authorization, status) in [("Bearer secret", 200), ("Bearer secre", 401), ("secret", 401), ("", 401)] {
        assert_eq!(post(&agent(), &server.url, &[("Authorization", authorization)], &initialize()).status(), status);
        assert_eq!(
            agent()
                .get(format!("{}/metrics", server.url))
                .header("Authorization", authorization)
                .call()
                .unwrap()
                .status(),
            status
        );
    }
}

#[test]
fn past_1000_sessions_the_longest_unused_one_is_closed() {
    let home = Home::new();
    let (server, agent) = (serve(&home), agent());
    let start = || {
        let mut reply = post(&agent, &server.url, &[], &initialize());
        reply.body_mut().read_to_string().unwrap();
        reply.headers()["mcp-session-id"].to_str().unwrap().to_owned()
    };
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let status_of = |id: &str| post(&agent, &server.url, &[("Mcp-Session-Id", id)], &ping).status();
    let ids: Vec<String> = (0..1000).map(|_| start()).collect();
    assert_eq!(status_of(&ids[0]), 200);
    start();
    eventually("one is closed", || status_of(&ids[1]) == 404);
    assert_eq!([status_of(&ids[0]), status_of(&ids[2])], [200, 200]);
}
