// Lin(STEP) against Lin(STEP) in bargaining:paper, with the buyer first.
// An offer and its answer are one step, and the count of offers fixes both sides' prices.
dtmc

const int LOW = 10000;
const int HIGH = 11000;
const int STEP = 10;
const int MOST = 4000;

formula by_buyer = mod(offers, 2) = 0;
formula bid = min(HIGH, LOW + STEP * floor((offers + 1) / 2));
formula ask = max(LOW, HIGH - STEP * floor(offers / 2));
formula offered = by_buyer ? bid : ask;
formula gain = by_buyer ? bid - LOW : HIGH - ask;
formula accepts = bid >= ask ? 1 : gain / (LOW + gain);

module match
  offers : [0..MOST] init 0;
  agreed : bool init false;
  price : [0..HIGH] init 0;

  [] !agreed & offers < MOST -> accepts : (agreed' = true) & (price' = offered)
                              + 1 - accepts : (offers' = offers + 1);
  [] agreed | offers = MOST -> true;
endmodule

label "agreement" = agreed;
