//! `register`.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::home::{Home, PROGRAM};

const VSCODE: &str = "Library/Application Support/Code/User/mcp.json";

#[test]
fn each_client_with_a_file_gets_an_absolute_path() {
    let home = Home::empty();
    for (client, file) in [
        ("cursor", ".cursor/mcp.json"),
        ("claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("xcode", "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/.claude.json"),
    ] {
        let expected = json!({"mcpServers": {"apple-docs": {"command": PROGRAM, "args": ["serve"]}}});
        assert_eq!(serde_json::from_str::<Value>(&home.run(&["register", client, "--print"]).out).unwrap(), expected);
        assert!(!home.path(file).exists());
        home.run(&["register", client]).prints(0, "Registered");
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(home.path(file)).unwrap()).unwrap(), expected);
    }
}

#[test]
fn only_our_entry_changes() {
    let home = Home::empty();
    for (client, file, before, added) in [
        (
            "vscode",
            VSCODE,
            "{\n  // mine\n  \"servers\": {\n    \"other\": { \"command\": \"x\" }\n  }\n}\n",
            "\"type\": \"stdio\"",
        ),
        (
            "codex",
            ".codex/config.toml",
            "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"x\"\n",
            "[mcp_servers.apple-docs]",
        ),
    ] {
        home.write(file, before);
        home.run(&["register", client]).prints(0, "Registered");
        assert!(fs::read_to_string(home.path(file)).unwrap().contains(added));
        home.run(&["register", client]).prints(0, "needs no change");
        home.run(&["register", client, "--remove"]).prints(0, "Removed");
        assert_eq!(fs::read_to_string(home.path(file)).unwrap(), before);
    }
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let home = Home::empty();
    for broken in ["{ \"servers\": ", "[]", "{\"servers\": 5}"] {
        home.write(VSCODE, broken);
        home.run(&["register", "vscode"]).fails(9, "\"args\"");
        assert_eq!(fs::read_to_string(home.path(VSCODE)).unwrap(), broken);
    }
}

#[test]
fn a_clients_own_command_is_used() {
    let home = Home::empty();
    home.run(&["register", "claude-code"]).fails(9, "claude mcp add --scope user apple-docs --");
    home.write("bin/claude", "#!/bin/sh\necho \"$@\" >> \"$HOME/called\"\n");
    fs::set_permissions(home.path("bin/claude"), fs::Permissions::from_mode(0o755)).unwrap();
    home.run(&["register", "claude-code"]).prints(0, "Ran");
    home.run(&["register", "claude-code", "--remove"]).prints(0, "Ran");
    let expected = format!("mcp add --scope user apple-docs -- {PROGRAM} serve\nmcp remove --scope user apple-docs\n");
    assert_eq!(fs::read_to_string(home.path("called")).unwrap(), expected);
    home.write("bin/claude", "#!/bin/sh\necho 'No user-scoped MCP server found with name: apple-docs'; exit 1\n");
    home.run(&["register", "claude-code", "--remove"]).prints(0, "is not registered");
}

#[test]
fn codexs_file_keeps_every_comment_and_its_line_ends() {
    let (home, file) = (Home::empty(), ".codex/config.toml");
    let after = |before: &str, flags: &[&str]| {
        home.write(file, before);
        home.run(&[&["register", "codex"], flags].concat()).prints(0, "Restart");
        fs::read_to_string(home.path(file)).unwrap().replace(PROGRAM, "P")
    };
    let ours = "# top\n[mcp_servers.apple-docs]\n# pin\ncommand = \"old\" # why\n\n[mcp_servers.apple-docs.env]\nA = \"\"\"\nb\"\"\"\n\n[z]\n";
    assert_eq!(after(ours, &[]), ours.replace("\"old\" # why\n", "\"P\" # why\nargs = [\"serve\"]\n"));
    assert_eq!(after(ours, &["--remove"]), "# top\n# pin\n\n[z]\n");
    let theirs = "a.x = 1\r\nb = 2\r\na.y = 3\r\n[mcp_servers.other]\r\n# args = []\r\n";
    assert_eq!(
        after(theirs, &[]),
        format!("{theirs}\r\n[mcp_servers.apple-docs]\r\ncommand = \"P\"\r\nargs = [\"serve\"]\r\n")
    );
    let dotted = "[mcp_servers]\napple-docs.command = \"old\"\nother.command = \"x\"\napple-docs.args = []\n";
    assert_eq!(after(dotted, &["--remove"]), "[mcp_servers]\nother.command = \"x\"\n");
    let inline = after("mcp_servers = { other = { command = \"x\" } } # all\n", &[]);
    assert!(inline.contains("apple-docs = { command = \"P\", args = [\"serve\"] }"), "{inline}");
    assert_eq!(after(&inline, &["--remove"]), "mcp_servers = { other = { command = \"x\" } } # all\n");
}

#[test]
fn an_entry_by_url_a_read_only_file_and_a_broken_link_are_left_alone() {
    let home = Home::empty();
    for (client, file, text) in [
        ("vscode", VSCODE, r#"{"servers": {"apple-docs": {"type": "http", "url": "http://127.0.0.1:8765/mcp"}}}"#),
        ("codex", ".codex/config.toml", "[mcp_servers.apple-docs]\nurl = \"http://127.0.0.1:8765/mcp\"\n"),
    ] {
        home.write(file, text);
        home.run(&["register", client]).prints(0, "already registered by URL");
        fs::set_permissions(home.path(file), fs::Permissions::from_mode(0o444)).unwrap();
        home.run(&["register", client, "--remove"]).fails(9, "read-only");
        assert_eq!(fs::read_to_string(home.path(file)).unwrap(), text);
    }
    fs::create_dir(home.path(".cursor")).unwrap();
    std::os::unix::fs::symlink("gone.json", home.path(".cursor/mcp.json")).unwrap();
    home.run(&["register", "cursor"]).fails(9, "link to nothing");
}
