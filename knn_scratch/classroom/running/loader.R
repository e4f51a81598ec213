# Load a student's R code lazily. worker.R sources this, and keeps `uses` and
# `measured`.

is_call_to <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

# Finds calls in a statement, also inside `if`, `for`, braces and the like.
calls_to <- function(code, names) {
  wrappers <- c("if", "for", "{", "(", "!", "suppressMessages", "suppressPackageStartupMessages")
  if (is_call_to(code, names)) {
    list(code)
  } else if (is_call_to(code, wrappers)) {
    do.call(c, lapply(as.list(code)[-1], calls_to, names))
  }
}

# A variable is computed only if a function reads it, so no experiment runs.
postpone <- function(name, statements, env) {
  force(statements)
  # To call table(), R first looks at a variable `table`, whose file may be missing.
  instead <- function(e) if (exists(name, globalenv())) get(name, globalenv()) else stop(e)
  delayedAssign(name, assign.env = env, value = tryCatch(error = instead, {
    uses <<- c(uses, paste("global", name))
    scratch <- new.env(parent = env)
    for (statement in statements) eval(statement, scratch)
    scratch[[name]]
  }))
}

# Counting sums shows whether the columns are measured one at a time.
counting <- list2env(parent = globalenv(), list(sum = function(...) {
  measured <<- measured + 1
  base::sum(...)
}))

# If a cell does not parse as a whole, keep those of its statements that do.
statements_in <- function(cell, note) {
  file <- srcfilecopy(cell$title, cell$lines)
  only <- function(keep) as.list(parse(text = ifelse(keep, cell$lines, ""), srcfile = file))
  block <- cumsum(grepl("^[[:alpha:]]", cell$lines))
  tryCatch(only(block >= 0), error = function(e) {
    note(e)
    one <- function(number) tryCatch(only(block == number), error = function(e) NULL)
    do.call(c, lapply(unique(block), one))
  })
}

is_function <- function(assignment) {
  is_call_to(assignment[[3]], "function") && !is.call(assignment[[2]])
}

is_stub <- function(assignment) {
  identical(all.names(assignment[[3]][[3]]), c("{", "stop"))
}

assignments_in <- function(code) calls_to(code, c("<-", "=", "<<-"))

assigned_name <- function(assignment) {
  c(all.vars(assignment[[2]]), as.character(assignment[[2]]))[1]
}

# Which statements give a new value to a name that was set above the definition
# of a function in `called`?
comes_too_late <- function(statements, called) {
  sets <- lapply(statements, function(code) vapply(assignments_in(code), assigned_name, ""))
  defined_at <- max(0, which(vapply(sets, function(names) any(names %in% called), NA)))
  above <- unlist(sets[seq_len(defined_at)])
  seq_along(sets) > defined_at & vapply(sets, function(names) any(names %in% above), NA)
}

# Returns an environment with the student's functions and variables.
load_target <- function(target, called) {
  env <- new.env(parent = counting)
  problems <- character()
  note <- function(e) problems <<- c(problems, conditionMessage(e))
  statements <- do.call(c, lapply(target$cells, statements_in, note))
  too_late <- comes_too_late(statements, called)
  variables <- list()
  for (code in statements[!(too_late & target$as_first_run)]) {
    for (each in assignments_in(code)) {
      name <- assigned_name(each)
      if (!is_function(each)) {
        variables[[name]] <- unique(c(variables[[name]], code))
      } else if (!(is_stub(each) && name %in% names(env))) { # a stub never replaces work
        env[[name]] <- eval(each[[3]], env)
      }
    }
    for (each in calls_to(code, c("library", "require"))) {
      tryCatch(eval(each, env), error = note)
    }
  }
  functions <- names(env)
  for (name in setdiff(names(variables), functions)) {
    postpone(name, variables[[name]], env)
  }
  list(
    env = env, functions = functions, problems = problems, reuses_names = any(too_late),
    titles = vapply(target$cells, `[[`, "", "title")
  )
}

# The functions that `name` refers to, directly or through helpers.
borrowed <- function(name, env, own) {
  code <- body(env[[name]])
  text <- paste(deparse(code), collapse = " ")
  found <- regmatches(text, gregexpr("[\\w.]+:::?[\\w.]+", text, perl = TRUE))[[1]]
  for (package in sub(":.*", "", found)) requireNamespace(package, quietly = TRUE)
  names <- all.names(code)
  for (called in setdiff(names, c(all.vars(code), names(env)))) {
    home <- environment(get0(called, globalenv(), "function", ifnotfound = sum))
    if (!is.null(home)) found <- c(found, paste0(environmentName(home), "::", called))
  }
  own <- setdiff(own, name)
  c(found, paste("own", name), unlist(lapply(intersect(names, own), borrowed, env, own)))
}
