//! Times `kuberepro triage` on generated logs, beside panicparse. docs/benchmarks.md has the method and the figures.

use std::error::Error;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

const MB: usize = 1_000_000;
const RUNS: usize = 3;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let triage = [env!("CARGO_BIN_EXE_kuberepro"), "triage", "-"];
    let panicparse = std::env::var("PANICPARSE").unwrap_or_else(|_| "panicparse".to_owned());
    let (dump, journal) = (goroutine_dump(50 * MB), kubelet_journal(50 * MB));
    let one_line = journal.replace('\n', " ");

    println!("{:34} {:>8} {:>8} {:>9} {:>9}", "", "wall s", "CPU s", "MB/CPU s", "peak MB");
    let ours = measure("goroutine dump, 50 MB", &triage, &dump, 1, "fatal error: fault")?;
    if Command::new(&panicparse).arg("-help").output().is_ok() {
        let theirs = measure("the same, by panicparse", &[&panicparse, "-no-color"], &dump, 1, "fatal error: fault")?;
        println!(
            "  {:.0} times the wall time, {:.0} times the CPU time",
            theirs.wall / ours.wall,
            theirs.cpu / ours.cpu
        );
    } else {
        println!("  panicparse is not on PATH and PANICPARSE does not name it, so it was left out");
    }
    measure("goroutine dump, 1 GB", &triage, &dump, 20, "fatal error: fault")?;
    measure("kubelet journal, 100 MB", &triage, &journal, 2, "no disk is left")?;
    measure("kubelet journal, 1 GB", &triage, &journal, 20, "no disk is left")?;
    measure("the same on one line", &triage, &one_line, 20, "no disk is left")?;
    measure("errors that all differ, 100 MB", &triage, &distinct_errors(100 * MB), 1, "no disk is left")?;
    measure("one word, 1 GB", &triage, &"a".repeat(50 * MB), 20, "No failure")?;
    Ok(())
}

struct Cost {
    wall: f64,
    cpu: f64,
    peak_kb: f64,
}

/// Pipes `copies` of the input to the command, and prints its fastest run.
fn measure(name: &str, command: &[&str], input: &str, copies: usize, expected: &str) -> Result<Cost> {
    let runs = if copies > 2 { 1 } else { RUNS };
    let costs = (0..runs).map(|_| run(command, input, copies, expected)).collect::<Result<Vec<_>>>()?;
    let cost = costs.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall)).ok_or("nothing ran")?;
    let speed = (input.len() * copies / MB) as f64 / cost.cpu;
    println!("{name:34} {:8.2} {:8.2} {speed:9.0} {:9.1}", cost.wall, cost.cpu, cost.peak_kb / 1000.0);
    Ok(cost)
}

fn run(command: &[&str], input: &str, copies: usize, expected: &str) -> Result<Cost> {
    let mut child = Command::new("time")
        .args(["--format", "%e %U %S %M"])
        .args(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| format!("cannot run GNU time, which Debian's package `time` has: {error}"))?;
    let mut stdin = child.stdin.take().ok_or("no standard input")?;
    let output = std::thread::scope(|scope| {
        scope.spawn(move || (0..copies).try_for_each(|_| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() || !String::from_utf8_lossy(&output.stdout).contains(expected) {
        return Err(format!("{command:?} did not report {expected:?}: {stderr}").into());
    }
    let figures: Vec<f64> = stderr.lines().last().unwrap_or_default().split(' ').flat_map(str::parse).collect();
    let [wall, user, system, peak_kb] = figures[..] else { return Err(format!("time printed {stderr:?}").into()) };
    Ok(Cost { wall, cpu: user + system, peak_kb })
}

/// A number that looks random, and is the same in every run.
fn scrambled(number: usize) -> u64 {
    (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A fault, then goroutines with 200 distinct stacks of 4 to 11 frames.
fn goroutine_dump(size: usize) -> String {
    let mut dump =
        "fatal error: fault\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x8 pc=0x4616bf]\n".to_owned();
    for goroutine in 1.. {
        let stack = goroutine % 200;
        let state =
            if goroutine == 1 { "running" } else { ["select", "chan receive, 3 minutes", "IO wait"][stack % 3] };
        writeln!(dump, "\ngoroutine {goroutine} [{state}]:").unwrap();
        for depth in 0..4 + stack % 8 {
            let (package, pointer) = (format!("k8s.io/kubernetes/pkg/kubelet/part{stack}"), scrambled(goroutine) >> 40);
            writeln!(
                dump,
                "{package}.(*worker).step{depth}(0xc000{pointer:06x}, {{0x5b2f1a0, 0xc000{pointer:06x}}}, 0x1)"
            )
            .unwrap();
            writeln!(dump, "\t/go/src/{package}/worker.go:{} +0x{:x}", 40 + depth * 17, 0x35 + depth * 9).unwrap();
        }
        dump += "created by k8s.io/kubernetes/pkg/kubelet.(*Kubelet).Run\n\t/go/src/k8s.io/kubernetes/pkg/kubelet/kubelet.go:1580 +0x2a5\n";
        if dump.len() >= size {
            break;
        }
    }
    dump
}

/// Half of the lines are errors or warnings, about 500 pods. Their times, ids and addresses all differ.
fn kubelet_journal(size: usize) -> String {
    let mut journal = String::new();
    for line in 0.. {
        let (id, pod) = (scrambled(line), format!("shop/web-{}", scrambled(line) % 500));
        let (uid, ip) = (format!("{id:016x}{:016x}", scrambled(line + 7)), format!("10.0.{}.{}", id % 251, id % 241));
        let (level, message) = match line % 6 {
            0 => (
                'I',
                format!(
                    r#"kubelet.go:2421] "SyncLoop (PLEG): event for pod" pod="{pod}" event={{"ID":"{uid}","Type":"ContainerStarted"}}"#
                ),
            ),
            1 => (
                'I',
                format!(
                    r#"reconciler_common.go:247] "operationExecutor.MountVolume started for volume \"config\" (UID: \"{uid}\")" pod="{pod}""#
                ),
            ),
            2 => ('I', format!(r#"topology_manager.go:215] "Topology Admit Handler" podUID="{uid}" podName="{pod}""#)),
            3 => (
                'W',
                format!(
                    r#"reflector.go:547] failed to list *v1.Node: Get "https://{ip}:6443/api/v1/nodes?limit=500": dial tcp {ip}:6443: connect: connection refused"#
                ),
            ),
            4 => (
                'E',
                format!(
                    r#"pod_workers.go:1298] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"web\" with CrashLoopBackOff: \"back-off 40s\"" pod="{pod}" podUID="{uid}""#
                ),
            ),
            _ => (
                'E',
                format!(
                    r#"remote_runtime.go:343] "StartContainer from runtime service failed" err="rpc error: code = Unknown desc = no disk is left" containerID="{uid}{uid}""#
                ),
            ),
        };
        let time = format!("{:02}:{:02}:{:02}", line / 36_000 % 24, line / 600 % 60, line / 10 % 60);
        writeln!(
            journal,
            "May 02 {time} worker-1 kubelet[812]: {level}0502 {time}.{:06}     812 {message}",
            id % 1_000_000
        )
        .unwrap();
        if journal.len() >= size {
            break;
        }
    }
    journal
}

/// Every line is an error in other words, and half of them have an address, a path or an id. The last one is fatal.
fn distinct_errors(size: usize) -> String {
    const VERBS: [&str; 8] = ["sync", "update", "reconcile", "attach", "resolve", "admit", "list", "release"];
    const STATES: [&str; 4] = ["is not ready", "has no owner", "was rejected by its handler", "is still in use"];
    let word = |number: u64| -> String {
        let syllable = |bits: u64| [b"bcdfghklmnprstvz"[bits as usize % 16], b"aeio"[bits as usize / 16 % 4]];
        (0..4).flat_map(|index| syllable(number >> (40 + 6 * index))).map(char::from).collect()
    };
    let mut journal = String::new();
    for line in 0.. {
        let (id, other) = (scrambled(line), scrambled(line).rotate_left(24));
        let (verb, kind, name) = (VERBS[line / 6 % 8], word(id), word(other));
        let reason = format!("{kind} {name} {}", STATES[line / 48 % 4]);
        let message = match line % 6 {
            _ if journal.len() >= size => r#"run.go:74] "command failed" err="no disk is left""#.to_owned(),
            0 => format!("controller.go:195] failed to {verb} {kind}, will not requeue: {reason}"),
            1 => format!(r#"kubelet.go:2855] "Failed to {verb} {kind}" err="{reason}" pod="shop/web-{}""#, id % 500),
            2 => format!(
                r#"pod_workers.go:1298] "Error syncing pod, skipping" err="failed to {verb} \"{name}\": {reason}" pod="shop/{name}" podUID="{id:016x}{other:016x}""#
            ),
            3 => format!(
                r#"remote_runtime.go:343] "Request to runtime service failed" err="rpc error: code = Unknown desc = container {id:016x}{other:016x}: {reason}""#
            ),
            4 => format!(
                r#"reflector.go:150] failed to {verb} {kind}: Get "https://10.0.{}.{}:6443/apis/{name}/v1": {reason}"#,
                id % 251,
                id % 241
            ),
            _ => format!(
                r#"manager.go:263] "Cannot {verb} volume" err="read /var/lib/kubelet/plugins/{name}: {reason}""#
            ),
        };
        let time = format!("{:02}:{:02}:{:02}", line / 36_000 % 24, line / 600 % 60, line / 10 % 60);
        writeln!(journal, "May 02 {time} worker-1 kubelet[812]: E0502 {time}.{:06}     812 {message}", id % 1_000_000)
            .unwrap();
        if message.starts_with("run.go") {
            break;
        }
    }
    journal
}
