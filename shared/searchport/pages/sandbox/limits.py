"""A worker's memory limit, by whatever means the operating system offers."""

import os
import sys
import threading
import time
from pathlib import Path

MEGABYTE = 1024 * 1024
# Two workers at this limit and their parent fit in the smallest function, of 1,024 MB.
MAX_MEMORY = 320 * MEGABYTE
OUT_OF_MEMORY = f"too large: reading it takes more than {MAX_MEMORY // MEGABYTE} MB of memory"

_WATCH_SECONDS = 0.02

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMIT_INFORMATION = 9
    _LIMIT_PROCESS_MEMORY = 0x100
    _DIE_ON_UNHANDLED_EXCEPTION = 0x400

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with its nested structures spelt out."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_sizes", ctypes.c_size_t * 2),
            ("active_processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("scheduling", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("process_memory", ctypes.c_size_t),
            ("job_memory_and_peaks", ctypes.c_size_t * 3),
        )

    def limit_memory() -> None:
        """Puts this process in a job object, which refuses it memory past the limit."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        kernel.GetCurrentProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_LIMIT_PROCESS_MEMORY | _DIE_ON_UNHANDLED_EXCEPTION, process_memory=MAX_MEMORY)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess()))

    def memory_held() -> int:
        """Not measured: Windows takes freed memory back by itself."""
        return 0

else:
    import resource

    def limit_memory() -> None:
        """Linux refuses memory past the limit. macOS enforces no such limit, so `watch_memory` stands in there."""
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":
            # RLIMIT_AS would also count the address space that threads and allocators reserve and never use.
            _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
            if ceiling == resource.RLIM_INFINITY or ceiling > MAX_MEMORY:
                resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))

    def memory_held() -> int:
        """The bytes that this process has in memory: now on Linux, and at its peak elsewhere."""
        if sys.platform == "linux":
            resident_pages = Path("/proc/self/statm").read_bytes().split()[1]
            return int(resident_pages) * resource.getpagesize()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024


def watch_memory(busy: threading.Event) -> None:
    """Runs for ever, and ends the process once it holds too much. It sleeps while `busy` is clear."""
    while busy.wait():
        if memory_held() > MAX_MEMORY:
            os._exit(1)
        time.sleep(_WATCH_SECONDS)
