"""Kubernetes' Pod Security level `restricted`, for a pod template that no API server has seen yet."""

from collections.abc import Iterator

from application_connector.api import names
from application_connector.kube.objects import Object, dig

_VOLUMES = {
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
}
_SYSCTLS = {
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
}
_SELINUX_TYPES = ("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t")
_PROFILES = ("RuntimeDefault", "Localhost")


def violations(template: Object) -> Iterator[str]:
    """Each completes the sentence "its pods would have ..."."""
    pod = template["spec"]
    shared = dig(pod, "securityContext", default={})
    yield from (field for field in ("hostNetwork", "hostPID", "hostIPC") if pod.get(field))
    for volume in dig(pod, "volumes", default=[]):
        yield from (f"a {source} volume" for source in sorted(volume.keys() - _VOLUMES - {"name"}))
    for sysctl in dig(shared, "sysctls", default=[]):
        if sysctl["name"] not in _SYSCTLS:
            yield f"the sysctl {sysctl['name']}"
    for key, profile in dig(template, "metadata", "annotations", default={}).items():
        is_confined = profile in ("", "runtime/default") or str(profile).startswith("localhost/")
        if key.startswith(names.APP_ARMOR_ANNOTATION) and not is_confined:
            yield "no AppArmor profile"
    yield from _of_context(shared)
    for group in ("containers", "initContainers", "ephemeralContainers"):
        for container in dig(pod, group, default=[]):
            yield from _of_container(container, shared)


def _of_context(context: Object) -> Iterator[str]:
    """What a pod and a container can both set."""
    if context.get("runAsUser") == 0 or context.get("runAsNonRoot") is False:
        yield "permission to run as root"
    if dig(context, "windowsOptions", "hostProcess"):
        yield "hostProcess"
    for field in ("seccompProfile", "appArmorProfile"):
        if context.get(field) is not None and dig(context, field, "type") not in _PROFILES:
            yield f"an unconfined {field}"
    options = dig(context, "seLinuxOptions", default={})
    if options.get("user") or options.get("role") or dig(options, "type", default="") not in _SELINUX_TYPES:
        yield "seLinuxOptions of their own"


def _of_container(container: Object, shared: Object) -> Iterator[str]:
    context = dig(container, "securityContext", default={})
    yield from _of_context(context)
    for field in ("runAsNonRoot", "seccompProfile"):
        if not (context.get(field) or shared.get(field)):
            yield f"a container without {field}"
    if context.get("privileged"):
        yield "a privileged container"
    if context.get("allowPrivilegeEscalation") is not False:
        yield "a container without allowPrivilegeEscalation: false"
    if dig(context, "procMount", default="Default") != "Default":
        yield "an unmasked procMount"
    if "ALL" not in dig(context, "capabilities", "drop", default=[]):
        yield "a container that does not drop ALL capabilities"
    if set(dig(context, "capabilities", "add", default=[])) - {"NET_BIND_SERVICE"}:
        yield "added capabilities"
    if any(port.get("hostPort") for port in dig(container, "ports", default=[])):
        yield "a hostPort"
    handlers = [container.get(f"{kind}Probe") for kind in ("liveness", "readiness", "startup")]
    handlers += [dig(container, "lifecycle", hook) for hook in ("postStart", "preStop")]
    if any(dig(handler, action, "host") for handler in handlers for action in ("httpGet", "tcpSocket")):
        yield "a probe or hook with a host"
