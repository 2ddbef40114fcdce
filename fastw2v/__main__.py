"""`python -m fastw2v`."""

from fastw2v.cli import main

raise SystemExit(main())
