"""Run a command, then print its seconds, its processor seconds and its peak memory in MB.

A child inherits its parent's peak memory, so commands start from this small process.
"""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabyte = 2**20 if sys.platform == "darwin" else 2**10
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / megabyte)
sys.exit(done.returncode)
