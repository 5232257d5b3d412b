"""What the C header and the Java class do around a forecast, as kernels that only the translator reads.

They are to those languages what `Opponent`, `Forecast` and `counterplay.bots` are to Python: `telling` takes
in what was seen, `asking` answers, and `remembering` reads and writes the memory's lines.
"""
