/*
 * survey.c - decides each column's type and conventions by trying every reading on every cell.
 */
#include "workloads/load/cell.h"
#include "workloads/load/columns.h"

typedef enum {
    NUMBERS,
    DATES,
    FAMILIES,
} Family;

/* A cell to name in a message. */
typedef struct {
    const char *place; /* NULL when there is none */
    PxCellExcerpt value;
} Witness;

/* A family has two readings: a decimal point or comma; the day or the month first. */
typedef struct {
    int64_t fitting;    /* cells that either reading takes */
    Witness misfits[2]; /* the first cell that each reading rejects */
    Witness doubt;      /* the first that both take, with different values */
} Evidence;

typedef struct {
    int64_t filled;
    bool has_code;
    bool has_fraction; /* of a second */
    int whole_digits;  /* the most, in any reading */
    int scale;
    Evidence families[FAMILIES];
} Survey;

static void
witness(Witness *first, const char *place, PxCell cell)
{
    if (first->place == NULL)
        *first = (Witness){ place, px_cell_excerpt(cell) };
}

static void
weigh(Evidence *evidence, const PxCellFit fits[2], bool differ, const char *place, PxCell cell)
{
    evidence->fitting += fits[0] != PX_CELL_UNFIT || fits[1] != PX_CELL_UNFIT;
    for (int i = 0; i < 2; i++) {
        if (fits[i] == PX_CELL_UNFIT)
            witness(&evidence->misfits[i], place, cell);
    }
    if (differ)
        witness(&evidence->doubt, place, cell);
}

static void
try_number(const PxCsvFile *file, Survey *survey, const char *place, PxCell cell)
{
    char given = file->options->decimal;
    PxNumber values[2];
    PxCellFit fits[2] = { px_cell_number(cell, (char)(given ? given : '.'), &values[0]) };
    bool both = given == '\0' && fits[0] != PX_CELL_CERTAIN;

    fits[1] = both ? px_cell_number(cell, ',', &values[1]) : fits[0];
    for (int i = 0; i <= both; i++) {
        if (fits[i] != PX_CELL_UNFIT && values[i].coefficient != 0) {
            survey->whole_digits = MAX(survey->whole_digits, px_number_order(values[i]));
            survey->scale = MAX(survey->scale, -values[i].exponent);
        }
    }
    survey->has_code |= fits[0] == PX_CELL_CODE || fits[1] == PX_CELL_CODE;
    weigh(&survey->families[NUMBERS], fits,
          both && fits[0] && fits[1] && px_number_compare(values[0], values[1]) != 0, place, cell);
}

static void
try_date(const PxCsvFile *file, Survey *survey, const char *place, PxCell cell)
{
    PxDateOrder given = file->options->dates;
    int64_t values[2] = { 0, 0 };
    PxCellFit fits[2] = { px_cell_moment(cell, given ? given : PX_DATES_DMY, &file->date_model,
                                         &values[0]) };

    bool both = given == PX_DATES_UNSET && fits[0] != PX_CELL_CERTAIN;

    /* Nobody puts the month first between points. */
    if (!both)
        fits[1] = fits[0];
    else if (memchr(cell.text, '.', MIN(cell.length, 3)) == NULL)
        fits[1] = px_cell_moment(cell, PX_DATES_MDY, NULL, &values[1]);
    survey->has_fraction |= values[fits[0] == PX_CELL_UNFIT] % PX_SECOND != 0;
    weigh(&survey->families[DATES], fits, both && fits[0] && fits[1] && values[0] != values[1],
          place, cell);
}

static bool
survey_rows(const void *context, const PxRows *rows, PxPiece *piece)
{
    const PxCsvPlan *plan = context;
    const PxCsvFile *file = plan->file;

    if (piece->results.count == 0)
        px_list_add(&piece->arena, &piece->results,
                    PX_NEW_ARRAY(&piece->arena, Survey, file->width));

    Survey *surveys = piece->results.items[0];

    for (size_t column = 0; column < file->width; column++) {
        const PxCell *cells = rows->cells + column * rows->stride;
        PxTypeKind kind = plan->columns[column].column.type.kind;

        for (size_t i = 0; i < rows->count && !px_kind_is_text(kind); i++) {
            if (cells[i].length == 0)
                continue;
            surveys[column].filled++;
            try_number(file, &surveys[column], rows->starts[i], cells[i]);
            try_date(file, &surveys[column], rows->starts[i], cells[i]);
        }
    }
    return true;
}

static void
keep_first(Witness *first, const Witness *later)
{
    if (first->place == NULL)
        *first = *later;
}

static void
merge(Survey *sum, const Survey *part)
{
    sum->filled += part->filled;
    sum->whole_digits = MAX(sum->whole_digits, part->whole_digits);
    sum->scale = MAX(sum->scale, part->scale);
    sum->has_code |= part->has_code;
    sum->has_fraction |= part->has_fraction;
    for (Family family = 0; family < FAMILIES; family++) {
        Evidence *evidence = &sum->families[family];
        const Evidence *more = &part->families[family];

        evidence->fitting += more->fitting;
        keep_first(&evidence->misfits[0], &more->misfits[0]);
        keep_first(&evidence->misfits[1], &more->misfits[1]);
        keep_first(&evidence->doubt, &more->doubt);
    }
}

/* Bit 0 or 1 for each reading that takes every cell. */
static unsigned
readings(const Survey *survey, Family family)
{
    const Witness *misfits = survey->families[family].misfits;

    return (misfits[0].place == NULL ? 1U : 0) | (misfits[1].place == NULL ? 2U : 0);
}

/* The cell that ruled out the reading which lasted longer. */
static const Witness *
last_misfit(const Evidence *evidence)
{
    return &evidence->misfits[evidence->misfits[1].place > evidence->misfits[0].place];
}

/* The readings that other columns leave no doubt about. */
static unsigned
proven_readings(const PxCsvFile *file, const Survey *surveys, Family family)
{
    unsigned proven = 0;

    for (size_t i = 0; i < file->width; i++) {
        if (readings(&surveys[i], family) != 3 && !surveys[i].has_code)
            proven |= readings(&surveys[i], family);
    }
    return proven;
}

static bool
settle(const PxCsvFile *file, const Survey *surveys, size_t index, Family family,
       PxCsvColumn *column, GError **error)
{
    const Evidence *evidence = &surveys[index].families[family];
    const Witness *doubt = &evidence->doubt;
    unsigned reading = readings(&surveys[index], family);
    bool given = family == NUMBERS ? file->options->decimal != '\0' : file->options->dates;

    if (reading == 3 && doubt->place != NULL) {
        reading = proven_readings(file, surveys, family);
        if (family == NUMBERS && reading == 0 && file->delimiter != ';' &&
            strchr(doubt->value.text, '.') != NULL)
            reading = 1;
    }
    if (doubt->place != NULL && (reading == 0 || reading == 3))
        return px_csv_fail(
            file, doubt->place, error, "%s: '%s' %s", column->column.name, doubt->value.text,
            family == NUMBERS ? "may have decimals or thousands; add the load option "
                                "decimal=point or decimal=comma"
                              : "may have the day or the month first; add the load option "
                                "dates=dmy or dates=mdy");
    if (family == NUMBERS && reading == 2 && file->delimiter == ',')
        return px_csv_fail(file, evidence->misfits[0].place, error,
                           "%s: '%s' may be a number or a list; add the load option decimal=comma "
                           "or text=%s",
                           column->column.name, evidence->misfits[0].value.text,
                           column->column.name);
    column->assumed_certain = !given && reading == 3;
    column->mark = (char)(file->options->decimal ? file->options->decimal : ".,"[reading == 2]);
    column->order = reading == 2 ? PX_DATES_MDY : PX_DATES_DMY;
    if (file->options->dates != PX_DATES_UNSET)
        column->order = file->options->dates;
    return true;
}

static const char *const family_names[] = { "number", "date" };

/* Text that is mostly numbers or dates may be a surprise, so say what made it text. */
static void
note_misfit(PxCsvFile *file, const Survey *survey, const char *name)
{
    for (Family family = 0; family < FAMILIES && !survey->has_code; family++) {
        const Evidence *evidence = &survey->families[family];
        const Witness *misfit = last_misfit(evidence);

        if (evidence->fitting > 0 && evidence->fitting * 2 >= survey->filled) {
            px_csv_note(file, misfit->place,
                        "%s is loaded as text, because '%s' is not a %s like its other values; if "
                        "it means no value, add the load option null='%s'",
                        name, misfit->value.text, family_names[family], misfit->value.text);
            return;
        }
    }
}

static PxTypeKind
infer_kind(const PxCsvFile *file, const Survey *survey)
{
    bool numbers = readings(survey, NUMBERS) != 0 && !survey->has_code;
    bool dates = readings(survey, DATES) != 0;

    if (survey->filled == 0 || !(numbers || dates))
        return PX_TYPE_VARCHAR2;
    if (numbers && !(dates && file->options->dates == PX_DATES_MODEL))
        return PX_TYPE_NUMBER;
    return survey->has_fraction ? PX_TYPE_TIMESTAMP : PX_TYPE_DATE;
}

static bool
decide(PxCsvPlan *plan, const Survey *surveys, size_t index, GError **error)
{
    PxCsvColumn *column = &plan->columns[index];
    PxType *type = &column->column.type;
    const Survey *survey = &surveys[index];

    if (!column->declared) {
        *type = px_type_of(infer_kind(plan->file, survey));
        column->assumed_empty = survey->filled == 0;
    }
    if (!column->declared && plan->sizes_numbers && type->kind == PX_TYPE_NUMBER) {
        type->precision = (int16_t)MAX(survey->whole_digits + survey->scale, 1);
        type->scale = (int16_t)survey->scale;
        type->has_scale = true;
    }
    if (px_kind_is_text(type->kind)) {
        note_misfit(plan->file, survey, column->column.name);
        return true;
    }

    Family family = px_kind_is_numeric(type->kind) ? NUMBERS : DATES;
    const Witness *misfit = last_misfit(&survey->families[family]);

    if (readings(survey, family) != 0)
        return settle(plan->file, surveys, index, family, column, error);
    return px_csv_fail(plan->file, misfit->place, error,
                       "%s is a %s column, and '%s' is not a %s like the rest; the load option "
                       "null=TEXT or %s may help",
                       column->column.name, px_kind_name(type->kind), misfit->value.text,
                       family_names[family], family == NUMBERS ? "decimal=MARK" : "dates=FORMAT");
}

bool
px_csv_survey(PxCsvPlan *plan, bool first_only, GError **error)
{
    size_t width = plan->file->width;
    g_autofree Survey *surveys = g_new0(Survey, width);
    g_autoptr(PxPieces) pieces = px_pieces_start(plan->file, first_only, survey_rows, plan);
    g_autoptr(GError) fault = NULL;

    for (const PxPiece *piece;
         px_csv_keep_going(plan, &fault) && (piece = px_pieces_next(pieces, &fault)) != NULL;) {
        for (size_t i = 0; piece->results.count > 0 && i < width; i++)
            merge(&surveys[i], (const Survey *)piece->results.items[0] + i);
    }
    for (size_t i = 0; fault == NULL && i < width; i++) {
        decide(plan, surveys, i, &fault);
        plan->columns[i].assumed_empty &= first_only;
        plan->columns[i].assumed_certain &= first_only;
    }
    if (fault == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}
