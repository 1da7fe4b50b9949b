# Words in model names whose spelling title case would get wrong.
[ID.3, ID.4, ID.5, ID.7, ID. Buzz, e-tron, e-Golf, e-up!, up!, e-Niro, e-Soul, e-NV200, ë-C3, ë-C4,
 iX, iX1, iX2, iX3, iQ, iOn, i-MiEV, ix20, ix35, bZ4X, eVito, eSprinter, MiTo, XCeed, ProCeed,
 EcoSport, RAV4, C-HR, CR-V, HR-V, ZR-V, C-Max, S-Max, B-Max, Mach-E, T-Roc, T-Cross, X-Trail,
 ASX, CLA, CLE, GLA, GLB, GLC, GLE, EQA, EQB, EQC, EQE, EQS, EQV, AMG, GTI, GTE, GTD, EV, PHEV,
 SUV, UX, TSI, TFSI, TDI, Ka, Rio, Zoe, Fox, Mii, One, Van, Max, Pro, Air, Han, Jazz, Ami,
 MHEV, HEV, BEV, IS, ES, NX, RX, CLK, CLS, GLK, GLS, SLK, TDCi, HDi, dCi, CRDi, CDI, xDrive, sDrive]
