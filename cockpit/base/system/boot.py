"""Telling whether the machine has restarted. Hooks import this."""


def boot_id() -> str:
    """Names this run of the system on Linux; empty elsewhere."""
    try:
        with open("/proc/sys/kernel/random/boot_id", encoding="ascii") as file:
            return file.read().strip()
    except OSError:
        return ""


def has_restarted(since: float, boot_then: str) -> bool:
    """The boot time alone would also say so after WSL or a virtual machine has slept."""
    if boot_then and boot_id():
        return boot_then != boot_id()
    import psutil

    return since < psutil.boot_time()
