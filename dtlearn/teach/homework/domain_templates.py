"""Domain templates for homework. Attribute values are ordered from least to most favourable."""

from typing import NamedTuple


class AttributeTemplate(NamedTuple):
    name: str
    values: tuple[str, ...] | range


class DomainTemplate(NamedTuple):
    title: str
    introduction: str  # with a format field for the row count
    attributes: tuple[AttributeTemplate, ...]  # two with three values, two with two, and two numbers
    class_name: str  # the Yes/No target column
    class_description: str
    numeric_target: AttributeTemplate  # the target column for regression
    numeric_description: str


DOMAINS = (
    DomainTemplate(
        "The ice-cream van",
        "The driver of an ice-cream van has kept notes on {} afternoons",
        (
            AttributeTemplate("Sky", ("Rain", "Cloud", "Sun")),
            AttributeTemplate("Pitch", ("Station", "Park", "Beach")),
            AttributeTemplate("Day", ("Weekday", "Weekend")),
            AttributeTemplate("Rival", ("Near", "Away")),
            AttributeTemplate("Degrees", range(14, 33, 2)),
            AttributeTemplate("Wind", range(40, 0, -5)),
        ),
        "Profit",
        "whether an afternoon makes a profit",
        AttributeTemplate("Tubs", range(2, 21)),
        "how many tubs she sells",
    ),
    DomainTemplate(
        "The seed trays",
        "A gardener has sown {} trays of tomato seed",
        (
            AttributeTemplate("Soil", ("Clay", "Sand", "Loam")),
            AttributeTemplate("Light", ("Shade", "Mixed", "Full")),
            AttributeTemplate("Seed", ("Old", "Fresh")),
            AttributeTemplate("Cover", ("Open", "Glass")),
            AttributeTemplate("Degrees", range(10, 25, 2)),
            AttributeTemplate("Depth", range(40, 0, -5)),
        ),
        "Thrives",
        "whether a tray thrives",
        AttributeTemplate("Seedlings", range(4, 25)),
        "how many seedlings come up",
    ),
    DomainTemplate(
        "The driving test",
        "A driving school has the records of {} learners",
        (
            AttributeTemplate("Practice", ("Rare", "Weekly", "Daily")),
            AttributeTemplate("Traffic", ("Heavy", "Normal", "Light")),
            AttributeTemplate("Nerves", ("Tense", "Calm")),
            AttributeTemplate("Car", ("Borrowed", "Own")),
            AttributeTemplate("Lessons", range(10, 50, 5)),
            AttributeTemplate("Sleep", range(4, 10)),
        ),
        "Passes",
        "whether a learner passes",
        AttributeTemplate("Points", range(10, 31)),
        "the points that a learner scores",
    ),
    DomainTemplate(
        "The flat to let",
        "A letting agent has advertised {} flats",
        (
            AttributeTemplate("Area", ("Outskirts", "Suburb", "Centre")),
            AttributeTemplate("State", ("Worn", "Fair", "New")),
            AttributeTemplate("Rent", ("High", "Low")),
            AttributeTemplate("View", ("Street", "Garden")),
            AttributeTemplate("Size", range(30, 100, 10)),
            AttributeTemplate("Commute", range(45, 5, -5)),
        ),
        "Let",
        "whether a flat is let within a week",
        AttributeTemplate("Enquiries", range(1, 20)),
        "how many enquiries a flat gets",
    ),
    DomainTemplate(
        "The fishing boat",
        "A skipper has logged {} trips",
        (
            AttributeTemplate("Sea", ("Rough", "Choppy", "Calm")),
            AttributeTemplate("Ground", ("Bay", "Bank", "Reef")),
            AttributeTemplate("Start", ("Noon", "Dawn")),
            AttributeTemplate("Bait", ("Frozen", "Fresh")),
            AttributeTemplate("Hours", range(3, 12)),
            AttributeTemplate("Knots", range(24, 3, -4)),
        ),
        "Pays",
        "whether a trip pays for its fuel",
        AttributeTemplate("Crates", range(3, 23)),
        "how many crates of fish he lands",
    ),
    DomainTemplate(
        "The film club",
        "A film club has looked back over {} screenings",
        (
            AttributeTemplate("Genre", ("Silent", "Drama", "Comedy")),
            AttributeTemplate("Reviews", ("Poor", "Mixed", "Good")),
            AttributeTemplate("Night", ("Monday", "Friday")),
            AttributeTemplate("Term", ("Exams", "Classes")),
            AttributeTemplate("Posters", range(5, 45, 5)),
            AttributeTemplate("Price", range(9, 1, -1)),
        ),
        "Full",
        "whether the room is full",
        AttributeTemplate("Tickets", range(10, 33)),
        "how many tickets it sells",
    ),
)
