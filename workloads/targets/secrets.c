#include "workloads/targets/secrets.h"

#include <pthread.h>
#include <string.h>

#define MASK "***"

/*
 * The value of a key such as PWD, Password or AccessToken; the password in scott/tiger; and the one
 * in a URL. A value that has a stray semicolon runs on to the next key.
 */
#define SECRET                                                                \
    "(?:pwd|pass\\w*|token|secret|key)\\s*=\\s*\\K"                           \
    "(?:\\{(?:[^}]|\\}\\})*+\\}(?=\\s*(?:;|\\z))|.+?(?=;\\s*[\\w ]+=|;?\\z))" \
    "|(?:\\A|\\b(?:uid|user\\w*)\\s*=)[^;/=]*/\\K[^;]+|://[^:/@;]*:\\K[^;]+(?=@)"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *originals;

static GRegex *
new_pattern(void)
{
    return g_regex_new(SECRET, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
}

char *
px_secrets_conceal(const char *connection)
{
    g_autoptr(GRegex) pattern = new_pattern();
    char *concealed = g_regex_replace_literal(pattern, connection, -1, 0, MASK, 0, NULL);

    pthread_mutex_lock(&lock);
    if (originals == NULL)
        originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!g_str_equal(concealed, connection))
        g_hash_table_insert(originals, g_strdup(concealed), g_strdup(connection));
    pthread_mutex_unlock(&lock);
    return concealed;
}

/* Braces protect a value, but not every driver reads them, so a plain password goes without. */
static char *
quote_value(const char *value)
{
    GString *quoted = g_string_new(value);

    if (strpbrk(value, ";{}+% =") != NULL) {
        g_string_replace(quoted, "}", "}}", 0);
        g_string_append_c(g_string_prepend_c(quoted, '{'), '}');
    }
    return g_string_free(quoted, FALSE);
}

char *
px_secrets_reveal(const char *concealed, GError **error)
{
    const char *password = g_getenv(PX_PASSWORD_VARIABLE);

    pthread_mutex_lock(&lock);
    char *original = originals ? g_strdup(g_hash_table_lookup(originals, concealed)) : NULL;
    pthread_mutex_unlock(&lock);

    if (original != NULL)
        return original;
    if (password == NULL && strstr(concealed, MASK) != NULL) {
        px_fail_input(error, "passwords are not stored; put this one in " PX_PASSWORD_VARIABLE);
        return NULL;
    }

    GString *connection = g_string_new(concealed);
    g_autofree char *value = password != NULL ? quote_value(password) : NULL;

    if (value != NULL && g_string_replace(connection, MASK, value, 0) == 0)
        g_string_append_printf(connection, "%sPWD=%s", g_str_has_suffix(concealed, ";") ? "" : ";",
                               value);
    return g_string_free(connection, FALSE);
}

void
px_secrets_scrub(GString *text, const char *connection)
{
    g_autoptr(GRegex) pattern = new_pattern();
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(pattern, connection, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *secret = g_match_info_fetch(match, 0);
        g_auto(GStrv) parts = g_strsplit_set(secret, "{};", -1);

        g_string_replace(text, secret, MASK, 0);
        for (char **part = parts; *part != NULL; part++) {
            if (strlen(*part) > 3)
                g_string_replace(text, *part, MASK, 0);
        }
    }
}
