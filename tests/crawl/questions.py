"""Model-written questions that one page of the Python 3.11 manual answers.

Each has the page, and a pattern that a reply must match once Markdown's marks are removed. `TUNING` may be looked at
while changing the crawl's ranking. `HELD_OUT` was written before that ranking, and is only for measuring.
"""

from typing import NamedTuple


class Question(NamedTuple):
    text: str
    page: str
    answer: str


HELD_OUT = [
    Question(
        "What is the default maxsize of the lru_cache decorator?",
        "library/functools.html",
        r"maxsize ?= ?128|default value of 128",
    ),
    Question(
        "How do I create a temporary directory that is removed automatically?",
        "library/tempfile.html",
        r"TemporaryDirectory",
    ),
    Question(
        "Which exception is raised when a subprocess exits with a non-zero status and check is true?",
        "library/subprocess.html",
        r"CalledProcessError",
    ),
    Question("What is the default precision of decimal arithmetic?", "library/decimal.html", r"28 places|prec ?= ?28"),
    Question(
        "How can I compare two strings in constant time to avoid timing attacks?",
        "library/secrets.html",
        r"compare_digest",
    ),
    Question("What is the numeric value of the WARNING logging level?", "library/logging.html", r"WARNING\W+30"),
    Question(
        "Which pickle protocol version added support for out-of-band data?",
        "library/pickle.html",
        r"(?i)protocol (version )?5",
    ),
    Question("How do I make the instances of a dataclass immutable?", "library/dataclasses.html", r"frozen"),
    Question(
        "What is the default number of worker threads of a ThreadPoolExecutor?",
        "library/concurrent.futures.html",
        r"min\(32",
    ),
    Question("Which function generates a random UUID?", "library/uuid.html", r"uuid4"),
    Question("How do I get the n largest elements of a dataset with a heap?", "library/heapq.html", r"nlargest"),
    Question("In which mode must a TOML file be opened to parse it?", "library/tomllib.html", r"binary file|\"rb\""),
    Question("How do I activate a virtual environment in the fish shell?", "library/venv.html", r"activate\.fish"),
    Question(
        "Which environment variable stops Python from writing .pyc files?",
        "using/cmdline.html",
        r"PYTHONDONTWRITEBYTECODE",
    ),
    Question("Why is the language called Python?", "faq/general.html", r"Monty Python"),
    Question(
        "How long does an SQLite connection wait for a locked database by default?",
        "library/sqlite3.html",
        r"five seconds|timeout ?= ?5",
    ),
    Question(
        "How do I remove common leading whitespace from every line of a text?", "library/textwrap.html", r"dedent"
    ),
    Question(
        "What is the default start method of multiprocessing on macOS?",
        "library/multiprocessing.html",
        r"(?i)spawn.{0,600}macOS|macOS.{0,60}spawn",
    ),
    Question(
        "Which macro releases the global interpreter lock in a C extension?",
        "c-api/init.html",
        r"Py_BEGIN_ALLOW_THREADS",
    ),
    Question("How much faster is Python 3.11 than 3.10 on average?", "whatsnew/3.11.html", r"1\.25x|25%"),
]

TUNING = [
    Question("How do I sort the keys of the output when encoding JSON?", "library/json.html", r"sort_keys"),
    Question("What is the default delimiter of a CSV dialect?", "library/csv.html", r"defaults to ','"),
    Question(
        "How do I run several asyncio tasks concurrently and collect their results?",
        "library/asyncio-task.html",
        r"gather",
    ),
    Question("Which strftime format code gives the day of the year?", "library/datetime.html", r"%j"),
    Question(
        "What is the default compression level of gzip files?", "library/gzip.html", r"compresslevel ?= ?9|default is 9"
    ),
    Question("How can I delete a whole directory tree?", "library/shutil.html", r"rmtree"),
    Question("Which random number generator does the random module use?", "library/random.html", r"Mersenne Twister"),
    Question(
        "How do I make command-line options mutually exclusive?",
        "library/argparse.html",
        r"add_mutually_exclusive_group",
    ),
    Question("How do I skip a unit test under a condition?", "library/unittest.html", r"skipIf"),
    Question("Which regular expression flag makes the dot match a newline?", "library/re.html", r"DOTALL"),
    Question("How do I find the most common elements in a Counter?", "library/collections.html", r"most_common"),
    Question("What port does the simple HTTP server listen on by default?", "library/http.server.html", r"8000"),
    Question("How do I prompt for a password without echoing it?", "library/getpass.html", r"getpass\("),
    Question("Which function computes the sample standard deviation?", "library/statistics.html", r"\bstdev"),
    Question("What does the nonlocal statement do?", "reference/simple_stmts.html", r"nearest enclosing scope"),
    Question("Why is there no goto in Python?", "faq/design.html", r"structured goto|spaghetti"),
    Question(
        "Which format character packs an unsigned long long in a struct?",
        "library/struct.html",
        r"Q\W+unsigned long long",
    ),
    Question("How do I suppress an exception with a context manager?", "library/contextlib.html", r"suppress\("),
    Question("How do I assign enum values automatically?", "library/enum.html", r"auto\(\)|\bauto\b"),
    Question("Which debugger command continues until the current function returns?", "library/pdb.html", r"r\(eturn\)"),
    Question("How do I get the file extension of a Path object?", "library/pathlib.html", r"\.suffix"),
    Question("Which package provides time zone data on Windows?", "library/zoneinfo.html", r"tzdata"),
    Question("How do I percent-encode special characters in a URL?", "library/urllib.parse.html", r"quote"),
    Question(
        "Why is 0.1 not represented exactly as a floating point number?",
        "tutorial/floatingpoint.html",
        r"(?i)binary fraction|base 2",
    ),
    Question(
        "Which configure option enables profile guided optimization?", "using/configure.html", r"--enable-optimizations"
    ),
    Question("How do I sort the nodes of a graph topologically?", "library/graphlib.html", r"TopologicalSorter"),
    Question("What is the default number of executions in timeit?", "library/timeit.html", r"1000000|one million"),
    Question("How do I find close matches to a misspelt word?", "library/difflib.html", r"get_close_matches"),
    Question(
        "Which signal handler raises KeyboardInterrupt, and in which thread do handlers run?",
        "library/signal.html",
        r"main (Python )?thread",
    ),
    Question(
        "How do I change the maximum recursion depth of the interpreter?", "library/sys.html", r"setrecursionlimit"
    ),
    Question(
        "How do I copy a nested object so that changes do not affect the original?",
        "library/copy.html",
        r"deepcopy|deep copy",
    ),
    Question("How can I find the insertion point in a sorted list?", "library/bisect.html", r"bisect_left"),
    Question("What does a queue raise when get_nowait finds nothing?", "library/queue.html", r"Empty"),
    Question("Which TLS version is the minimum for a default SSL context?", "library/ssl.html", r"TLS ?v?1[._]2"),
    Question("How do I split a string using shell-like syntax?", "library/shlex.html", r"shlex\.split"),
    Question("How do I register a function to run when the program exits?", "library/atexit.html", r"atexit\.register"),
    Question("Which hash algorithms are always available?", "library/hashlib.html", r"algorithms_guaranteed|sha224"),
    Question("How do I guess the MIME type of a file from its name?", "library/mimetypes.html", r"guess_type"),
    Question(
        "What are the default thresholds of the garbage collector's generations used for?",
        "library/gc.html",
        r"threshold0",
    ),
    Question("How can I check whether an IP address is private?", "library/ipaddress.html", r"is_private"),
    Question("What is the precedence of the power operator?", "reference/expressions.html", r"binds more tightly"),
    Question("What does __slots__ do in a class?", "reference/datamodel.html", r"__dict__"),
    Question(
        "Why are default argument values shared between calls?",
        "faq/programming.html",
        r"exactly once|evaluated only once|evaluated once",
    ),
    Question("How do I pick a Python version with the py launcher on Windows?", "using/windows.html", r"py -3"),
    Question("How do I increment the reference count of an object in C?", "c-api/refcounting.html", r"Py_INCREF"),
    Question("In which version was the walrus operator added?", "whatsnew/3.8.html", r"3\.8"),
    Question("What is duck typing?", "glossary.html", r"quacks"),
    Question(
        "How do I rotate log files when they reach a size?", "library/logging.handlers.html", r"RotatingFileHandler"
    ),
    Question(
        "How do I make a mock raise an exception when it is called?", "library/unittest.mock.html", r"side_effect"
    ),
    Question("How can I trace where memory blocks were allocated?", "library/tracemalloc.html", r"tracemalloc"),
    Question(
        "What is the relative tolerance when testing whether two floats are close?", "library/math.html", r"1e-09"
    ),
    Question("How do I compute the Cartesian product of several iterables?", "library/itertools.html", r"product\("),
    Question("How do I mark a key of a TypedDict as optional?", "library/typing.html", r"NotRequired|total ?= ?False"),
    Question("Which method extracts all members of a ZIP archive?", "library/zipfile.html", r"extractall"),
    Question("How do I send an email over an encrypted SMTP connection?", "library/smtplib.html", r"SMTP_SSL|starttls"),
    Question("How do I normalize a Unicode string to NFC?", "library/unicodedata.html", r"normalize"),
    Question("Which clock cannot go backwards?", "library/time.html", r"monotonic"),
    Question("How do I get the signature of a callable?", "library/inspect.html", r"inspect\.signature"),
    Question(
        "How do I turn warnings into errors?",
        "library/warnings.html",
        r"(?i)turn matching warnings into exceptions|-W ?error",
    ),
    Question("What is a daemon thread?", "library/threading.html", r"only daemon threads"),
]

# Written once the ranking was finished, and before any of them was run.
UNSEEN = [
    Question("How do I get the number of days in a given month?", "library/calendar.html", r"monthrange"),
    Question(
        "Which function encodes bytes with the URL-safe Base64 alphabet?", "library/base64.html", r"urlsafe_b64encode"
    ),
    Question(
        "How can I find files matching a wildcard pattern recursively?",
        "library/glob.html",
        r"recursive ?= ?True|recursive is true",
    ),
    Question(
        "What is the name of the section that gives default values in an INI configuration file?",
        "library/configparser.html",
        r"DEFAULT",
    ),
    Question(
        "How do I approximate a float by a fraction with a small denominator?",
        "library/fractions.html",
        r"limit_denominator",
    ),
    Question("What is the default port for IMAP over SSL?", "library/imaplib.html", r"993"),
    Question("How do I open a URL in a new browser tab?", "library/webbrowser.html", r"open_new_tab"),
    Question("Which mode opens a tar archive for writing with xz compression?", "library/tarfile.html", r"w[:|]xz"),
    Question(
        "How do I register a callback that runs when an object is garbage collected?",
        "library/weakref.html",
        r"finalize",
    ),
    Question(
        "What is the default line width of the pretty printer?", "library/pprint.html", r"width ?= ?80|default 80"
    ),
    Question("How do I safely evaluate a string that contains a Python literal?", "library/ast.html", r"literal_eval"),
    Question(
        "How can I get the version of an installed distribution package?",
        "library/importlib.metadata.html",
        r"version\(\W*wheel",
    ),
    Question(
        "How do I dump the traceback of all threads after a timeout?",
        "library/faulthandler.html",
        r"dump_traceback_later",
    ),
    Question(
        "Which doctest option makes three dots match any substring of the output?", "library/doctest.html", r"ELLIPSIS"
    ),
    Question(
        "How do I indent an XML element tree for pretty printing?",
        "library/xml.etree.elementtree.html",
        r"indent\(tree",
    ),
    Question("What is the default buffer limit of an asyncio StreamReader?", "library/asyncio-stream.html", r"64 KiB"),
    Question("When does the else clause of a for loop run?", "tutorial/controlflow.html", r"(?i)exhaust|no break"),
    Question(
        "Which format unit of PyArg_ParseTuple converts a Python integer to Py_ssize_t?",
        "c-api/arg.html",
        r"\bn \(int\)",
    ),
    Question(
        "Which Python version added the removeprefix and removesuffix string methods?",
        "whatsnew/3.9.html",
        r"removeprefix.*3\.9|3\.9.*removeprefix",
    ),
    Question("Is Python's sort guaranteed to be stable?", "howto/sorting.html", r"guaranteed to be stable"),
]
