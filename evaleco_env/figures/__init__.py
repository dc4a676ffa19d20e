"""Layer 6: pictures and pages, drawn with matplotlib's object interface and so without a display."""
