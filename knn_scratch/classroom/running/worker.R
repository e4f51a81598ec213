# The worker process for R. messages.py describes what it reads and writes.
# It keeps its names to itself, so that a student's code sees none of them.
local({
  compiler::enableJIT(0) # compiling takes longer than these calls do
  arguments <- commandArgs(trailingOnly = TRUE)
  folder <- getwd()
  requests <- file("stdin", "r")
  nowhere <- file(nullfile(), "w")
  loaded <- list()
  uses <- character()
  measured <- 0
  source(arguments[1], local = TRUE)

  # Replying ------------------------------------------------------------------

  quoted <- function(text) {
    text <- gsub("[[:cntrl:]]", " ", iconv(enc2utf8(text), "UTF-8", "UTF-8", "?"))
    sprintf('"%s"', gsub('(["\\])', "\\\\\\1", text))
  }

  json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

  # A vector of length 1 becomes a single value, and a matrix a list of rows.
  as_json <- function(x) {
    if (is.data.frame(x)) x <- as.matrix(x)
    if (is.null(x) || length(x) > 2e4 || !(is.atomic(x) || is.list(x))) {
      return("null")
    }
    if (is.list(x)) {
      return(json_array(vapply(x, as_json, "")))
    }
    items <- if (is.numeric(x)) sprintf("%.17g", x) else quoted(as.character(x))
    if (is.logical(x)) items <- tolower(x)
    items[is.na(x) | is.infinite(x)] <- "null"
    if (is.matrix(x)) {
      json_array(apply(matrix(items, nrow(x)), 1, json_array))
    } else if (length(x) == 1) {
      items
    } else {
      json_array(items)
    }
  }

  reply <- function(replies, fields) {
    pairs <- paste(sprintf('"%s":%s', names(fields), fields), collapse = ",")
    writeLines(paste0("{", pairs, "}"), replies, useBytes = TRUE)
    flush(replies)
  }

  # What the student's code prints goes nowhere.
  signal <- function(...) {
    while (sink.number() > 0) sink()
    writeLines(paste(...))
    flush(stdout())
    sink(nowhere)
  }

  place_of <- function(reference) {
    file <- attr(reference, "srcfile")
    line <- reference[1]
    c(sprintf("%s, line %d: %s", file$filename, line, trimws(file$lines[line])), "")[1]
  }

  # Calling -------------------------------------------------------------------

  attempt <- function(call, variables, code, seconds) {
    place <- NULL
    warned <- character()
    find_place <- function(e) {
      for (reference in lapply(sys.calls(), attr, "srcref")) {
        if (isTRUE(attr(reference, "srcfile")$filename %in% code$titles)) place <<- reference
      }
    }
    keep_warning <- function(w) {
      if (length(warned) < 5) warned <<- c(warned, conditionMessage(w))
      tryInvokeRestart("muffleWarning")
    }
    measured <<- 0
    computing <- function() sum(proc.time()[1:2])
    start <- computing()
    allowed <- seconds / 2 # R stops before the checker does, since it can tell the line
    setTimeLimit(cpu = allowed, elapsed = 600)
    on.exit(setTimeLimit())
    fields <- tryCatch(
      {
        value <- withCallingHandlers(
          eval(call, list2env(variables, parent = code$env)),
          error = find_place, warning = keep_warning
        )
        if (is.factor(value)) value <- as.character(value)
        shown <- deparse(if (is.atomic(value)) as.vector(value) else value, 500, control = NULL)
        c(value = as_json(value), shown = quoted(shown[1]))
      },
      error = function(e) {
        setTimeLimit()
        endless <- computing() - start >= allowed - 0.01
        text <- if (endless) "Stopped: it was still computing." else conditionMessage(e)
        if (length(code$problems) && startsWith(text, "could not find function")) {
          text <- paste0(text, " (earlier: ", code$problems[1], ")")
        }
        c(error = quoted(text), place = quoted(place_of(place)), stopped = tolower(endless))
      }
    )
    if (length(warned)) c(fields, warnings = json_array(quoted(warned))) else fields
  }

  answer <- function(request) {
    replies <- file(file.path(folder, "replies"), "ab")
    on.exit(close(replies))
    call <- tryCatch(parse(text = request$call, keep.source = FALSE), error = identity)
    if (inherits(call, "error")) {
      return(reply(replies, c(error = quoted(paste("The call is not R:", call$message)))))
    }
    called <- setdiff(all.names(call), all.vars(call))
    if (!is.null(request$target)) loaded[[request$number]] <<- load_target(request$target, called)
    code <- loaded[[request$number]]
    own <- intersect(called, code$functions)
    unreadable <- grep(":\\d+:\\d+: ", code$problems, value = TRUE)
    if (!length(own) && length(unreadable)) {
      return(reply(replies, c(error = quoted(unreadable[1]))))
    }
    if (!identical(code$last_call, request$call)) {
      loaded[[request$number]]$last_call <<- request$call
      uses <<- unlist(lapply(own, borrowed, code$env, code$functions))
    }
    reply(replies, c(value = tolower(code$reuses_names)))
    for (variables in request$inputs) {
      fields <- attempt(call, variables, code, request$seconds)
      if (length(uses)) fields["uses"] <- json_array(quoted(uses))
      if (measured >= 250) fields["loop"] <- quoted(paste("sum() in", own[1]))
      reply(replies, fields)
      uses <<- character()
      if (fields["stopped"] %in% "true") break
    }
  }

  # Only the checker can write to `requests`, so this returns when that ends.
  serve <- function() {
    dir.create(work <- tempfile("work-", folder))
    setwd(work)
    sink(nowhere, type = "message")
    signal("@@knn-ready", Sys.getpid())
    while (length(readLines(requests, 1))) {
      answer(eval(parse(file.path(folder, "request"), keep.source = FALSE)[[1]], baseenv()))
      signal("@@knn-done")
    }
    TRUE
  }

  if (arguments[2] == "fork") {
    while (!isTRUE(suppressWarnings(parallel::mccollect(parallel::mcparallel(serve())))[[1]])) {
      unlink(Sys.glob("work-*"), recursive = TRUE)
    }
  } else {
    serve()
  }
  setwd(dirname(folder))
  unlink(folder, recursive = TRUE)
})
