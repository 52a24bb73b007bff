"""Size limits. annsim refuses a larger job before it allocates any memory for it."""

MAX_CELLS = 20_000_000
MAX_WEIGHTS = 10_000_000
MAX_UNITS = 100_000
MAX_LAYERS = 200
MAX_WEIGHTS_FOR_MATRIX_RULES = 5_000  # rules that keep a weights × weights matrix
MAX_SAMPLES_FOR_MATRIX_RULES = 10_000  # rules that compare every sample with every other
MAX_TAPE = 100_000_000  # time steps × units, in a network with delayed links
MAX_FORECAST = 1_000_000  # steps
MAX_LAG = 10_000
MAX_CLASSES_FOR_FIT = 200  # of one target, in the automatic fit
MAX_CITIES = 1_000
MAX_CITIES_FOR_HOPFIELD = 100  # the time of a run grows as the cube of the number of cities
MAX_BOLTZMANN_UNITS = 500
MAX_FUZZY_RULES = 1_000
MAX_STUDY_RUNS = 20_000
MAX_FILE_BYTES = 2**30
MAX_PERIOD = 10_000  # steps in a season
MAX_PICTURE_SIDE = 1_600  # pixels; a lesson's larger picture is scaled down
MAX_PICTURE_BYTES = 10 * 2**20  # of all the pictures of a lesson
