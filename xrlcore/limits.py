"""The largest inputs that we accept. Anything beyond them is refused at once."""

MAX_NODES = 1_000
MAX_LINKS = 10_000
MAX_SLOTS = 8_192
MAX_FIBRES = 8  # on one link
MAX_MODES = 100
MAX_LIGHTPATHS = 100_000  # rows of an inventory, or of reserved ranges
MAX_K = 100
MAX_ROUTES = 1_000_000  # node pairs x k
MAX_LOAD = 100_000.0  # Erlang; the warm-up grows with it
MAX_KM = 1e6
MAX_BIT_RATE = 1e6  # Gb/s
MAX_WEIGHT = 1e50  # of a demand
MAX_BIT_RATES = 10_000  # entries in a mix
MAX_TRACE_ROWS = 10_000_000
MAX_REQUESTS = 10_000_000_000  # in one simulation
MAX_REQUEST_NUMBER = 20_000_000  # that a replay will seek to
MAX_INTERVENTIONS = 200
MAX_JOBS = 3  # studies that the dashboard runs at once; each takes every core
MAX_THREADS = 256
MAX_SEED = 2**32 - 1
MAX_SETTINGS_BYTES = 64 * 2**20
MAX_FILE_BYTES = 64 * 2**20  # any file but a CSV trace; for a zip or a workbook, once unpacked
MAX_FILE_ITEMS = 3_000_000  # tags of XML, or of a worksheet; lists and objects of JSON
MAX_GML_BYTES = 4 * 2**20  # its parser is slow
MAX_TABLE_ROWS = 1_100_000  # any table but a trace: a demand for every pair fits
MAX_EXTRA_FEATURES = 500
