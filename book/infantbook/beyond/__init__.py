"""Beyond the papers: a search for a telling stimulus, and a trial of help, on learners that vary continuously."""
