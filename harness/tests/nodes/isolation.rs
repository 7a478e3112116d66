//! A node neither changes its host nor reaches past its network.

use std::fs;
use std::net::TcpListener;
use std::process::Stdio;

use crate::docker::{docker, eventually, objects_of};
use crate::lifecycle::run_in;
use crate::support::{Project, Ran};

#[test]
#[cfg(target_os = "linux")]
fn the_hosts_kernel_is_out_of_reach() {
    let host =
        || ["sys/kernel/keys/root_maxkeys", "swaps"].map(|file| fs::read_to_string(format!("/proc/{file}")).unwrap());
    let before = host();
    let project = Project::scenario(
        r#"
steps:
  - run: |
      keys=/proc/sys/kernel/keys/root_maxkeys
      raised=$(($(cat $keys) + 1))
      echo $raised >$keys
      [ "$(cat $keys)" = $raised ]
  - run: '[ ! -w /proc/sys/vm/swappiness ] && [ -w /proc/sys/net/ipv4/ip_forward ]'
  - run: '[ "$(stat --file-system --format=%T /proc/swaps)" = tmpfs ] && [ "$(wc -l </proc/swaps)" = 1 ]'
  - run: setpriv --dump | grep 'bounding set.*sys_admin' | grep -Ev 'sys_module|sys_time'
  - run: '[ -z "$(find /dev -type b)" ]'
"#,
    );
    project.run_json(&[]).exits(0);
    let [keys, swaps] = host();
    assert_eq!((keys, swaps.lines().count()), (before[0].clone(), before[1].lines().count()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_on_the_host_is_reached_only_by_a_scenario_that_opts_in() {
    let server = TcpListener::bind("0.0.0.0:0").unwrap();
    let port = server.local_addr().unwrap().port();
    // The first address of the case's own network is where Docker puts the host.
    let project = Project::scenario(&format!(
        r#"
network: ${{{{ reach }}}}
matrix: {{reach: [internal, external]}}
steps:
  - run: |
      network=$(ip -4 route show dev eth0 scope link | cut -d/ -f1)
      socat -u /dev/null "TCP:${{network%.*}}.$((${{network##*.}} + 1)):{port},connect-timeout=2"
"#
    ));
    let cases = project.run_json(&[]).exits(1).json()["cases"].clone();
    assert_eq!([&cases[0]["verdict"], &cases[1]["verdict"]], ["failed-differently", "not-reproduced"], "{cases:#}");
}

#[test]
fn nodes_resolve_each_other_and_any_other_query_ends_in_the_node() {
    let project = Project::scenario(
        r#"
nodes: {one: , two: }
steps:
  - run: getent hosts two
  - run: systemd-run socat -u UDP-RECV:53,bind=127.0.0.1 CREATE:/run/queries
  - timeout: 30s
    wait:
      run: timeout 1 busybox nslookup elsewhere.invalid | grep SERVFAIL || grep -a elsewhere /run/queries
"#,
    );
    // An engine either forwards the query to the node itself or, if it is patched against the leak, fails it at once.
    let running = run_in(&project).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| !objects_of(&project)[0].is_empty());
    assert_eq!(docker(&["inspect", "--format={{.HostConfig.Dns}}", &objects_of(&project)[0][0]]), "[127.0.0.1]");
    Ran::from(running.wait_with_output().unwrap()).exits(0);
}
