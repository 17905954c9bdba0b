SESSION_CONFIGS = [
    {"name": "bargaining", "app_sequence": ["bargaining"], "num_demo_participants": 2}
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
USE_POINTS = True
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = None
SECRET_KEY = "for a benchmark on the loopback"
