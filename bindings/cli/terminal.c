#include "terminal.h"

#include "interrupt.h"

#include <editline/readline.h>
#include <lauxlib.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTORY_LINES = 1000 };
static const char COMPLETER[] = "radial.completer";

/* libedit's callbacks take no user pointer. */
static lua_State *editing;

static bool takes_escapes(void) {
    const char *term = getenv("TERM");
    return isatty(STDOUT_FILENO) && isatty(STDERR_FILENO) && term && strcmp(term, "dumb") != 0;
}

static radial_verdict draw_progress(void *user, const radial_step *step) {
    (void)user;
    static double drawn_at;
    if (!step) {
        fflush(stdout);
    } else if (step->seconds > 1 && radial_clock() - drawn_at > 0.1) {
        drawn_at = radial_clock();
        printf("\0337%s: ", step->method);
        if (step->iteration > 0)
            printf("step %zu, size %zu, score %.6g, ", step->iteration, step->size, step->score);
        printf("%.1f s\0338", step->seconds);
        fflush(stdout);
        /* This waits in the buffer, and erases the line just before whatever is written next. */
        fputs("\033[K", stdout);
    }
    return RADIAL_CONTINUE;
}

void terminal_show_progress(radial_context *ctx) {
    if (takes_escapes())
        radial_set_progress(ctx, (radial_callback){.call = draw_progress});
}

static char *next_match(const char *word, int index) {
    (void)word;
    lua_rawgeti(editing, -1, index + 1);
    char *match = lua_type(editing, -1) == LUA_TSTRING ? strdup(lua_tostring(editing, -1)) : NULL;
    lua_pop(editing, 1);
    return match;
}

/* While libedit completes, rl_point counts characters, but the line is in bytes. */
static size_t bytes_before_cursor(void) {
    size_t bytes = 0;
    for (int i = 0; i < rl_point && rl_line_buffer[bytes]; i++) {
        int length = mblen(rl_line_buffer + bytes, MB_CUR_MAX);
        bytes += length > 0 ? (size_t)length : 1;
    }
    return bytes;
}

static int call_completer(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, COMPLETER);
    lua_pushlstring(L, rl_line_buffer, bytes_before_cursor());
    lua_pushstring(L, lua_touserdata(L, 1));
    lua_call(L, 2, 1);
    return 1;
}

/* Where the completer gives no list, libedit completes file names. */
static char **complete(const char *word, int start, int end) {
    (void)start;
    (void)end;
    lua_pushcfunction(editing, call_completer);
    lua_pushlightuserdata(editing, (void *)word);
    bool listed = lua_pcall(editing, 1, 1, 0) == LUA_OK && lua_istable(editing, -1);
    rl_attempted_completion_over = listed;
    rl_completion_append_character = '\0';
    char **matches = listed ? rl_completion_matches(word, next_match) : NULL;
    lua_pop(editing, 1);
    return matches;
}

static int start_editing(lua_State *L) {
    static char word_breaks[] = " \t\n\"'()[]{}<>=+*%^#&|,;:";
    const char *history_path = luaL_optstring(L, 2, NULL);
    lua_pushvalue(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, COMPLETER);
    setlocale(LC_CTYPE, "");
    rl_readline_name = "radial";
    rl_attempted_completion_function = complete;
    rl_basic_word_break_characters = rl_completer_word_break_characters = word_breaks;
    using_history();
    stifle_history(HISTORY_LINES);
    if (history_path)
        read_history(history_path);
    return 0;
}

static int edit_line(lua_State *L) {
    const char *prompt = luaL_checkstring(L, 1);
    editing = L;
    char *line = readline(prompt);
    if (interrupt_take())
        lua_pushboolean(L, false);
    else
        lua_pushstring(L, line);
    free(line);
    return 1;
}

static int remember(lua_State *L) {
    const char *history_path = luaL_optstring(L, 2, NULL);
    add_history(luaL_checkstring(L, 1));
    if (history_path)
        write_history(history_path);
    return 0;
}

static int exists(lua_State *L) {
    lua_pushboolean(L, access(luaL_checkstring(L, 1), F_OK) == 0);
    return 1;
}

static int same_file(lua_State *L) {
    struct stat first, second;
    lua_pushboolean(L, stat(luaL_checkstring(L, 1), &first) == 0 &&
                           stat(luaL_checkstring(L, 2), &second) == 0 && S_ISREG(first.st_mode) &&
                           first.st_dev == second.st_dev && first.st_ino == second.st_ino);
    return 1;
}

static int program_path(lua_State *L) {
    char path[PATH_MAX];
    lua_pushstring(L, realpath("/proc/self/exe", path));
    return 1;
}

int terminal_open(lua_State *L) {
    static const luaL_Reg functions[] = {{"start_editing", start_editing},
                                         {"edit_line", edit_line},
                                         {"remember", remember},
                                         {"exists", exists},
                                         {"same_file", same_file},
                                         {"program_path", program_path},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    lua_pushboolean(L, isatty(STDIN_FILENO));
    lua_setfield(L, -2, "has_keyboard");
    lua_pushboolean(L, takes_escapes());
    lua_setfield(L, -2, "takes_escapes");
    lua_pushliteral(L, LUA_PATH_DEFAULT);
    lua_setfield(L, -2, "default_path");
    lua_pushliteral(L, LUA_CPATH_DEFAULT);
    lua_setfield(L, -2, "default_cpath");
    return 1;
}
