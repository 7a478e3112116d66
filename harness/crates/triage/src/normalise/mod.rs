//! Replaces the parts of a message that change between runs, such as times and ids, with placeholders.

mod addresses;
mod generated;

use std::borrow::Cow;
use std::sync::LazyLock;

pub use addresses::mask_addresses;

use super::pattern::{Pattern, PatternTable, pattern};
use super::secrets::redact_before_triage;
use super::syntax::{go, prefix, record};
use super::text::sanitise;

/// Undoes the escaping that quoting, syslog and web pages add.
static UNESCAPE: LazyLock<PatternTable<&str>> = LazyLock::new(|| {
    PatternTable::new([
        (r"(?:\^\[|\\u001[bB]|\\x1[bB]|\\033|#033|[␛�])\[[\d;]*m", ""),
        (r#"\\+"|&quot;|&#34;"#, "\""),
        (r"\\+'|&#39;|&#x27;", "'"),
        (r"\\+u003c|&lt;", "<"),
        (r"\\+u003e|&gt;", ">"),
        (r"\\+u0026|&amp;", "&"),
        (r"\s*(?:\\+[nt]|#01[12]|[\t\n])(?:\\+[nt]|#01[12]|\s)*|\s\s+", " "),
    ])
});

static TIMES_AND_IDS: LazyLock<PatternTable<&str>> = LazyLock::new(|| {
    PatternTable::new([
        // cgroup v1 and v2 word this fault differently, and both list the items in random order.
        (r#"has some missing (?:paths|controllers): [^"]*"#, "has some missing paths or missing controllers"),
        // client-go sets several timeouts of the same length on a request, and any of them may fire first.
        (
            r#"(\?timeout=[^"]*": )(?:net/http: (?:request canceled(?: while waiting for connection)?|TLS handshake timeout)|context deadline exceeded)(?: \(Client\.Timeout exceeded while awaiting headers\))?"#,
            "${1}context deadline exceeded",
        ),
        (r"\b[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ [\w.-]+:\d+\] ?", ""),
        (r#"\btime="[^"]*" level=\w+ "#, ""),
        (
            r"\b\d{4}[-/]\d\d[-/]\d\d[T -]\d\d[:-]\d\d[:-]\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: [A-Z]{3,4}\b)?(?: m=[+-][\d.]+)?",
            "<time>",
        ),
        (r"(?i)(\b|_|pod)[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}", "$1<uid>"),
        (r"(\b|_|pod)[0-9a-f]{32,}", "$1<id>"),
        (r"\b[0-9a-f]{12,}\b", "<id>"),
        (r"\b0x[0-9a-f]{5,}\b", "<address>"),
        // A certificate's key id or fingerprint. Parts of it would otherwise match as a time or an address.
        (r"\b(?:[0-9A-Fa-f]{2}:){6,}[0-9A-Fa-f]{2}\b", "<id>"),
        (r"\b(?:[0-9a-f]{2}:){5}[0-9a-f]{2}\b", "<mac>"),
    ])
});

/// Applied after addresses are masked, because part of an IPv6 address can look like a time.
static NUMBERS: LazyLock<PatternTable<&str>> = LazyLock::new(|| {
    PatternTable::new([
        (r"\b\d\d:\d\d:\d\d(?:\.\d+)?\b", "<time>"),
        // Ephemeral ports start at 32768. A lower port identifies a service, so it stays.
        (r"([\d\]]|<ip>|localhost):(?:3[3-9]\d{3}|32[89]\d\d|327[7-9]\d|3276[89]|[4-6]\d{4})\b", "$1:<port>"),
        (r"(^|[^\w.-])(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)?(?:[nuµm]?s| (?:milli)?seconds)\b", "$1<duration>"),
        (r"(?i)\b(pid[=: ]+|process |goroutine |/proc/|/fd/)\d+\b", "$1<n>"),
        (r"(\w)\[\d+\]:", "$1[<n>]:"),
        (r#"(?i)\b((?:attempts?|retry|retries|restartCount|resourceVersion)[=:# "]+)\d+\b"#, "$1<n>"),
        (r"\b\d+ (attempts|retries|times|tries)\b", "<n> $1"),
        (r#"((?i:token id) "?|system:bootstrap:|bootstrap-token-|jws-kubeconfig-)[a-z0-9]{6}\b"#, "$1<token-id>"),
        (r"(\.(?:go|s)):\d+(?: \+0x[0-9a-f]+)?(?: fp=\S+ sp=\S+ pc=\S+)?", "$1"),
    ])
});

static FLAG_WITH_A_NUMBER: Pattern =
    pattern(r"--[a-z][\w-]*[= ](?:\d+[hms]+)+\b|--[a-z][\w-]*[= ]\d{1,3}(?:[^\w.:]|$)");

/// One step of normalising. It borrows the text if it has nothing to do.
type Step = fn(&str) -> Cow<'_, str>;

const STEPS: [Step; 6] = [
    clean,
    |text| TIMES_AND_IDS.rewrite(text),
    |text| mask_addresses(text, |_| false),
    |text| NUMBERS.rewrite(text),
    generated::mask_suffixes,
    generated::mask_temporary_names,
];
const MAX_ROUNDS: usize = 16;

/// The message unescaped, on one line, and with secrets redacted.
fn clean(message: &str) -> Cow<'_, str> {
    let sanitised = sanitise(message);
    // Redact before unescaping too, while the escapes still show where a value ends.
    let redacted = redact_before_triage(&sanitised);
    match UNESCAPE.rewrite(&redacted).trim() {
        same if same == message && sanitised == message && redacted == message => Cow::Borrowed(message),
        unescaped => Cow::Owned(redact_before_triage(unescaped).into_owned()),
    }
}

/// Normalises a message so that it is the same on every machine with this failure.
pub fn normalise(message: &str) -> String {
    normalise_from(message, 0)
}

/// The message as [`clean`] leaves it, and that normalised.
pub fn clean_and_normalise(message: &str) -> (Cow<'_, str>, String) {
    let cleaned = clean(message);
    let normalised = normalise_from(&cleaned, usize::from(cleaned == message));
    (cleaned, normalised)
}

/// Takes the steps in turn until all have left the text alone. The first `idle` of them are known to do so.
fn normalise_from(message: &str, mut idle: usize) -> String {
    let mut text = message.to_owned();
    for step in STEPS.iter().cycle().take(MAX_ROUNDS * STEPS.len()).skip(idle) {
        match step(&text) {
            Cow::Owned(next) if next != text => (text, idle) = (next, 0),
            _ if idle + 1 == STEPS.len() => break,
            _ => idle += 1,
        }
    }
    text
}

/// Normalises a message so that it is the same in every run of one scenario.
/// Configured values stay, such as a Service's address or a flag's number.
pub fn normalise_keeping_settings(message: &str) -> String {
    until_stable(message, |text| {
        let text = mask_addresses(&TIMES_AND_IDS.rewrite(&clean(text)), addresses::is_static).into_owned();
        let flags = FLAG_WITH_A_NUMBER.find_iter(&text).map(|flag| flag.as_str()).chain([""]);
        let parts = FLAG_WITH_A_NUMBER.split(&text).zip(flags);
        mask_names(&parts.map(|(between, flag)| NUMBERS.rewrite(between).into_owned() + flag).collect::<String>())
    })
}

fn mask_names(text: &str) -> String {
    generated::mask_temporary_names(&generated::mask_suffixes(text)).into_owned()
}

/// One log line as a golden shows it: without prefix, header or frame arguments, and normalised.
pub fn normalise_line(line: &str) -> String {
    until_stable(line, |line| {
        let line = sanitise(line);
        let text = prefix::strip(&line).text;
        let text = record::parse(text).map_or(text, |record| record.body);
        let function = go::called_function(text).filter(|function| text.starts_with(function));
        normalise_keeping_settings(function.unwrap_or(text))
    })
}

/// Repeats `step` until the text stops changing. One replacement can expose another, as when a log quotes a log.
fn until_stable(text: &str, step: impl Fn(&str) -> String) -> String {
    let mut text = text.to_owned();
    for _ in 0..MAX_ROUNDS {
        let next = step(&text);
        if next == text {
            break;
        }
        text = next;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_timeout_is_the_same_whichever_timer_fired() {
        let awaiting =
            "net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)";
        for words in [awaiting, "net/http: TLS handshake timeout", "context deadline exceeded"] {
            let normal = normalise(&format!(r#"Get "/a?timeout=10s": {words}"#));
            assert_eq!(normal, r#"Get "/a?timeout=<duration>": context deadline exceeded"#);
        }
    }

    #[test]
    fn a_line_loses_what_varies() {
        for (line, shown) in [
            (
                r#"May 02 10:00:01 n1 kubelet[7]: E0502 10:00:01.000001    7 a.go:9] "Sync" err="node \"n1\" gone""#,
                r#""Sync" err="node "n1" gone""#,
            ),
            (
                "read tcp 10.0.0.2:51234->[fd00::1]:6443 after 1m2.5s",
                "read tcp <ip>:<port>-><ip>:6443 after <duration>",
            ),
            ("SKID=, AKID=5C:10:20:30:FE:00:9B:47 failed", "SKID=, AKID=<id> failed"),
            ("pod coredns-5d78c9869d-x7k2p_kube-system, attempt 3", "pod coredns-<suffix>_kube-system, attempt <n>"),
            ("example.com/app.(*Server).Run(0xc000123456, {0x1?, 0x2})", "example.com/app.(*Server).Run"),
            (r#"time="2024-05-02T10:00:01Z" level=error msg="no k8s.io v1.30.3""#, r#"msg="no k8s.io v1.30.3""#),
        ] {
            assert_eq!(normalise_line(line), shown);
        }
    }

    #[test]
    fn a_line_keeps_the_address_of_a_service_and_a_message_keeps_none() {
        let dial = |address: &str| format!("dial tcp {address}:443: i/o timeout");
        for fixed in
            "10.96.0.1 10.96.0.10 10.43.0.1 127.0.0.1 127.0.0.53 0.0.0.0 169.254.20.10 192.0.2.7 [::1] [::]".split(' ')
        {
            assert_eq!([normalise_line(&dial(fixed)), normalise(&dial(fixed))], [dial(fixed), dial("<ip>")]);
        }
        for allotted in "198.18.7.2 172.18.0.1 192.168.3.4 10.244.0.10 10.96.41.9 10.88.0.3 [fd00:10:244::5]".split(' ')
        {
            assert_eq!(normalise_line(&dial(allotted)), dial("<ip>"));
        }
        assert_eq!(normalise_line("read 127.0.0.1:41234->[::1]:52000"), "read 127.0.0.1:<port>->[::1]:<port>");
    }

    #[test]
    fn a_temporary_name_loses_its_random_part() {
        for (name, shown) in [
            ("/tmp/tmp.abcdefghij/a.conf", "/tmp/tmp.<random>/a.conf"),
            ("/srv/tmp.Zk3P0qLm9x", "/srv/tmp.<random>"),
            ("tmp.Zk3P0qLm9x", "tmp.<random>"),
            ("/tmp/work.qwerty", "/tmp/work.<random>"),
            ("/tmp/work-a8Xk2P.yaml", "/tmp/work-<random>.yaml"),
            ("/var/tmp/workA8xk2P", "/var/tmp/<random>"),
            ("/etc/.hosts.u7GhQ2", "/etc/.hosts.<random>"),
            ("/tmp/tmpk_x9vqze.json", "/tmp/<random>.json"),
            ("/tmp/pip-build-4k_x9vqz/a", "/tmp/pip-build-<random>/a"),
            ("/srv/.tmpAbcdef", "/srv/.<random>"),
            ("/etc/sedQ1w2E3", "/etc/<random>"),
            ("/tmp/job4312/872", "/tmp/job<n>/<n>"),
            ("/tmp/job-0c918273", "/tmp/job-<random>"),
            ("/tmp/job_k_x9vqze", "/tmp/job_<random>"),
            ("/tmp/job.4312", "/tmp/job.<n>"),
            ("/etc/a.conf.tmp.4312", "/etc/a.conf.tmp.<n>"),
            ("/tmp/go-build2841957301/b001", "/tmp/go-build<n>/b001"),
            ("/etc/kubernetes/tmp/kubeadm-init-dryrun384756102", "/etc/kubernetes/tmp/kubeadm-init-dryrun<n>"),
            ("/run/runc-process918273645", "/run/runc-process<n>"),
            ("/pods/token/..2025_01_02_03_04_05.918273645/ca", "/pods/token/<n>/ca"),
        ] {
            assert_eq!(normalise(&format!("open {name}: denied")), format!("open {shown}: denied"));
        }
    }

    #[test]
    fn what_only_looks_generated_stays() {
        for text in [
            "unknown flag: --kubelet-https",
            "unknown flags --use-xfrm6 -no-crcs4 and '--bpf-ctrls'",
            "no port named metrics-https",
            "kubelet --sync-frequency=1m30s --max-retries=3 --timeout 5s",
            "open /tmp/kubeadm-config.yaml, /tmp/admin.kubeconfig, /tmp/rootCA.crt, /tmp/v1beta3/node-1",
            "open /tmp/kubeadm-v1.30.3, /tmp/kube-my_files, /tmp/a.sha256, /usr/lib/tmpfiles.d/x86_64, /etc/cni/10-calico.conflist",
            "k8s.io/kubernetes/cmd/kubelet/app.NewKubeletCommand.func1 k8s.io/client-go/rest.IsTLSReady",
        ] {
            assert_eq!(normalise_line(text), text);
        }
    }

    #[test]
    fn a_missing_cgroup_reads_alike_on_v1_and_v2() {
        let line = |list| normalise_line(&format!(r#"err="cgroup [\"kubelet\"] has some missing {list}""#));
        let v1 = line("paths: /sys/fs/cgroup/pids/kubelet, /sys/fs/cgroup/cpu,cpuacct/kubelet");
        assert_eq!(v1, r#"err="cgroup ["kubelet"] has some missing paths or missing controllers""#);
        assert_eq!(v1, line("controllers: cpuset, hugetlb"));
    }
}
